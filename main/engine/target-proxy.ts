// For a runtime without a hook: the command gets a proxy's address in place of the broker's.
import { clientAddress } from '../../shared/api/client-address.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { parseSettings } from '../proxy/settings.ts';
import {
  bypassWarning,
  type Invocation,
  neverCame,
  occursNowhere,
  placesOf,
  replaceTargets,
} from '../run/target-address.ts';
import { Recording, type RecordingOptions } from './recording.ts';

/** A recording, and the command and environment that lead a program to it. */
export interface RunSource extends Invocation {
  recording: Recording;
  /** To say if no client connects. */
  ifSilent?: string;
}

export async function startTargetProxy(
  given: Invocation,
  proxy: ProxyOptions,
  options: RecordingOptions,
): Promise<RunSource> {
  const { targets } = parseSettings(proxy);
  const places = placesOf(targets, given);
  if (places.length === 0) throw new UserError(occursNowhere(targets), 'target');
  const recording = await Recording.start(proxy, options);
  const { setup, notices } = recording.capture;
  if (!setup) throw new Error('A proxy has started without its set-up');
  const bypass = bypassWarning(targets, given);
  if (bypass) notices.push({ code: 'other-brokers-listed', message: bypass });
  return {
    recording,
    ...replaceTargets(targets, clientAddress(setup), given),
    ifSilent: neverCame(targets, places),
  };
}
