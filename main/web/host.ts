// Implements `HostApi` for a browser, which can name no path on the server: files are uploaded and downloaded.

import { join } from 'node:path';
import type { EngineApi, EngineFiles, Outcome } from '../../shared/api/engine.ts';
import type { HostApi } from '../../shared/api/host.ts';
import type { NamedCapture } from '../../shared/api/named-capture.ts';
import { BROWSER_RUNS_NOTHING } from '../../shared/api/run.ts';
import { MAX_KEY_LOG_BYTES, MAX_UPLOAD_BYTES } from '../../shared/limits.ts';
import { isKeyLog } from '../capture/key-logs.ts';
import { Profiles } from '../check/profiles.ts';
import { WindowChecks } from '../check/window-checks.ts';
import type { Engine } from '../engine/engine.ts';
import {
  guardNewTraffic,
  newCaptureName,
  newExportName,
  newRecordsName,
  saveAndStop,
  withRecent,
} from '../front.ts';
import { setUpCalls } from '../proxy/set-ups.ts';
import { userFolder } from '../user-folder.ts';
import { webCheckFront } from './check-front.ts';
import type { KeptCaptures } from './kept-captures.ts';
import type { Tab } from './tab.ts';
import type { Transfers } from './transfers.ts';

export type WebEngine = EngineApi & EngineFiles & Pick<Engine, 'saveCapture'>;

/** What it keeps is shared by all tabs, as the engine is. */
export function webHost(engine: WebEngine, transfers: Transfers, kept: KeptCaptures): (tab: Tab) => HostApi {
  // Not the desktop's file: its profiles name files and commands, which a browser may neither use nor change.
  const checks = new WindowChecks(engine, new Profiles(join(userFolder(), 'web-profiles.json')));
  let recentTargets: string[] = [];
  async function open(tab: Tab, capture: NamedCapture): Promise<Outcome | null> {
    const unlessNewTraffic = await guardNewTraffic(engine);
    return transfers.upload(tab, MAX_UPLOAD_BYTES, async (path) =>
      (await isKeyLog(path))
        ? engine.addKeyLog(path, capture)
        : unlessNewTraffic(() => engine.openCapture(path, capture)),
    );
  }

  async function save(tab: Tab, id: NamedCapture): Promise<Outcome> {
    const { capture } = await engine.settledStatus();
    const delivery: Promise<Outcome> = transfers.download(
      tab,
      newCaptureName(capture),
      (path) => engine.saveCapture(path, false, id, delivery),
      capture && kept.needsCopy(capture) ? (path) => kept.add(capture, path, delivery) : undefined,
    );
    return delivery;
  }

  return (tab) => ({
    ...checks.callsFor(webCheckFront(tab, transfers)),
    ...setUpCalls(join(userFolder(), 'web-set-ups.json')),
    askAndRun: async () => ({ ok: false, message: BROWSER_RUNS_NOTHING }),
    listJvms: async () => ({ ok: false, message: BROWSER_RUNS_NOTHING }),
    chooseFolder: async () => null,
    chooseAndOpen: (capture) => open(tab, capture),
    openDropped: (capture) => open(tab, capture),
    chooseKeyLog: (capture) =>
      transfers.upload(tab, MAX_KEY_LOG_BYTES, (path) => engine.addKeyLog(path, capture)),
    chooseOtherCapture: (capture) =>
      transfers.upload(tab, MAX_UPLOAD_BYTES, (path) => engine.openOtherCapture(path, capture)),
    chooseAndSave: (id) => save(tab, id),
    chooseSaveAndStop: (id) => saveAndStop(engine, id, () => save(tab, id)),
    async chooseAndExport(request, id) {
      const { capture } = await engine.settledStatus();
      return transfers.download(tab, newExportName(capture, request), (path) =>
        engine.exportCapture(request, path, false, id),
      );
    },
    async chooseAndExportRecords(query, id) {
      const { capture } = await engine.settledStatus();
      return transfers.download(tab, newRecordsName(capture), (path) =>
        engine.exportRecords(query, path, false, id),
      );
    },
    keptCaptures: async () => kept.list(),
    async openKept(id, capture) {
      const path = kept.pathOf(id);
      return path ? engine.openCapture(path, capture) : { ok: false, message: 'No such capture is kept' };
    },
    recentTargets: async () => recentTargets,
    async rememberTarget(target) {
      recentTargets = withRecent(target, recentTargets);
    },
    copyText: async (text) => tab.post({ order: 'copy', text }),
    // A browser has no menu bar. The page's buttons and shortcuts give the same commands.
    setMenu: async () => {},
    // A file that does not open stops the command before it serves.
    takeLaunchRefusal: async () => null,
  });
}
