// What the window is made of. A new view, sidebar section or dialog is one line here.

import type { ComponentType } from 'react';
import { LinkState } from '../browser/link-state.tsx';
import { FileDrop } from '../capture/file-drop.tsx';
import { CheckDialog } from '../check/check-dialog.tsx';
import { CheckView } from '../check/check-view.tsx';
import { Palette } from '../commands/palette.tsx';
import { ShortcutSheet } from '../commands/shortcut-sheet.tsx';
import { ConnectionList } from '../connections/connection-list.tsx';
import { DiffView } from '../diff/diff-view.tsx';
import { ExportDialog } from '../export/export-dialog.tsx';
import { FilterMenu } from '../filter/filter-menu.tsx';
import { FindingList } from '../findings/finding-list.tsx';
import { FrameTools } from '../frames/frame-tools.tsx';
import { FramesView } from '../frames/frames-view.tsx';
import { HandshakeView } from '../handshake/handshake-view.tsx';
import { OverviewView } from '../overview/overview-view.tsx';
import { VersionsView } from '../versions/versions-view.tsx';
import { Question } from './question.tsx';
import { Toast } from './toast.tsx';

interface Part {
  id: string;
  Component: ComponentType;
}

interface View extends Part {
  title: string;
  /** Buttons at the end of the tab bar. */
  Tools?: ComponentType;
}

/** The tabs beside the sidebar. */
export const VIEWS: View[] = [
  { id: 'frames', title: 'Frames', Component: FramesView, Tools: FrameTools },
  { id: 'handshake', title: 'Handshake', Component: HandshakeView },
  { id: 'versions', title: 'Versions', Component: VersionsView },
  { id: 'diff', title: 'Diff', Component: DiffView },
  { id: 'overview', title: 'Overview', Component: OverviewView },
  { id: 'check', title: 'Check', Component: CheckView },
];

/** From top to bottom. */
export const SIDEBAR_SECTIONS: Part[] = [
  { id: 'findings', Component: FindingList },
  { id: 'connections', Component: ConnectionList },
];

/** Always mounted, over the start screen too. Each draws nothing until its own store says so. */
export const OVERLAYS: Part[] = [
  { id: 'palette', Component: Palette },
  { id: 'shortcuts', Component: ShortcutSheet },
  { id: 'filter-menu', Component: FilterMenu },
  { id: 'export', Component: ExportDialog },
  { id: 'file-drop', Component: FileDrop },
  { id: 'check', Component: CheckDialog },
  { id: 'question', Component: Question },
  { id: 'toast', Component: Toast },
  { id: 'link-state', Component: LinkState },
];
