import type { RowQuery } from '../describe/rows.ts';
import type { CheckHostApi } from './check-calls.ts';
import type { Outcome } from './engine.ts';
import type { ExportRequest } from './export.ts';
import type { NamedCapture } from './named-capture.ts';
import type { RunHostApi } from './run.ts';
import type { SetUpHostApi } from './set-ups.ts';

export const MENU_NAMES = ['File', 'Edit', 'Capture', 'Go', 'View'] as const;

/** One of the window's commands, as a native menu lists it. */
export interface MenuEntry {
  id: string;
  title: string;
  menu: (typeof MENU_NAMES)[number];
  /** Such as `CmdOrCtrl+S`. The menu only shows it: the window reads the keys, under every front. */
  shortcut?: string;
  enabled: boolean;
}

/** The server's copy of a capture that was sent to the browser, which may not have stored it. */
export interface KeptCapture {
  /** The id that the capture had while it was open. */
  id: number;
  name: string;
  target: string;
}

/** What a front adds to the engine's API. Paths stay with the front: a window never sees or names one. */
export interface HostApi extends CheckHostApi, RunHostApi, SetUpHostApi {
  /** Lets the user pick a capture and opens it. Null when they cancel. */
  chooseAndOpen(capture: NamedCapture): Promise<Outcome | null>;
  /** The same for a second capture, to compare the current one with. */
  chooseOtherCapture(capture: NamedCapture): Promise<Outcome | null>;
  /** The same for a key log, to decrypt the open pcap with. */
  chooseKeyLog(capture: NamedCapture): Promise<Outcome | null>;
  /** Lets the user pick a place and saves the capture there. Null when they cancel. */
  chooseAndSave(capture: NamedCapture): Promise<Outcome | null>;
  /** The same before a close: it also stops the proxy, and the file holds all traffic up to the stop. */
  chooseSaveAndStop(capture: NamedCapture): Promise<Outcome | null>;
  chooseAndExport(request: ExportRequest, capture: NamedCapture): Promise<Outcome | null>;
  /** Writes the records that match as JSON lines. */
  chooseAndExportRecords(query: RowQuery, capture: NamedCapture): Promise<Outcome | null>;
  /** Opens the file that was last dropped on the window or, if it is a key log, adds it. */
  openDropped(capture: NamedCapture): Promise<Outcome | null>;
  keptCaptures(): Promise<KeptCapture[]>;
  openKept(id: number, capture: NamedCapture): Promise<Outcome>;
  /** Newest first. */
  recentTargets(): Promise<string[]>;
  rememberTarget(target: string): Promise<void>;
  copyText(text: string): Promise<void>;
  setMenu(entries: MenuEntry[]): Promise<void>;
  /** Why a file named at launch did not open. Each refusal is given once. */
  takeLaunchRefusal(): Promise<string | null>;
}

/** What a front may tell its window. */
export interface WindowApi {
  runCommand(id: string): void;
  showError(message: string): void;
}

/** Carries messages between a window and its front. */
export interface Channel {
  post(message: unknown): void;
  on(listener: (message: unknown) => void): void;
}
