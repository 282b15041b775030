// Which client family a connection belongs to, from the best evidence that it gives.

import { hostOf } from '../address.ts';
import { CHECK } from '../clients/check.ts';
import { FAMILIES, findFamily } from '../clients/families.ts';
import { type ClientFamily, type SettingNames, UNKNOWN } from '../clients/family.ts';
import { JAVA } from '../clients/java.ts';
import { LIBRDKAFKA } from '../clients/librdkafka.ts';
import { printable } from '../format.ts';
import { MAX_CLIENT_IDS } from '../limits.ts';
import type { ConnectionHistory } from './history.ts';

export interface Software {
  /** Such as "Java 4.4.0" or "probably KafkaJS". */
  label: string;
  /** Only the connection's first requests hint at it. */
  guessed: boolean;
}

/** Only the start of a connection hints at a library that neither names itself nor kept its client id. */
function byOpening({ opening, clientId = '', siblingFamily }: ConnectionHistory): ClientFamily | undefined {
  return (
    FAMILIES.find((family) => family.opensLike?.(opening, clientId)) ??
    FAMILIES.find(({ label }) => label === siblingFamily)
  );
}

/** Some libraries give themselves away only on their first connection. This passes the hint on to the later ones. */
export class FamilyHints {
  private readonly labels = new Map<string, string>();

  /** Call it for each of a connection's opening requests. */
  share(history: ConnectionHistory): void {
    const { clientId, opened, software } = history;
    if (clientId === undefined) return;
    const key = `${opened ? hostOf(opened.client) : ''} ${clientId}`;
    history.siblingFamily ??= this.labels.get(key);
    const label = byOpening(history)?.label;
    if (software) this.labels.delete(key);
    else if (label && (this.labels.has(key) || this.labels.size < MAX_CLIENT_IDS))
      this.labels.set(key, label);
  }
}

/** A hook knows which library dialled. The one in the JVM watches only the Java client. */
function byProcess({ opened }: ConnectionHistory): ClientFamily | undefined {
  if (opened?.settingsOf) return LIBRDKAFKA;
  const { runtime, library } = opened?.process ?? {};
  if (library !== undefined) return findFamily(library);
  return runtime === 'jvm' ? JAVA : undefined;
}

/** Each failed response asks, and the answer changes only while its connection opens. */
const families = new WeakMap<ConnectionHistory, { evidence: unknown[]; family: SettingNames }>();

export function familyOf(history: ConnectionHistory): SettingNames {
  const { software, clientId, opened, opening, siblingFamily } = history;
  const evidence = [software, clientId, opened, opening.length, siblingFamily];
  const known = families.get(history);
  if (known?.evidence.every((each, at) => each === evidence[at])) return known.family;
  const family = workOutFamily(history);
  families.set(history, { evidence, family });
  return family;
}

function workOutFamily(history: ConnectionHistory): SettingNames {
  const name = history.software?.name ?? history.clientId ?? '';
  const known = findFamily(name);
  const checked = known === CHECK && FAMILIES.find(({ label }) => label === history.opened?.checkedFamily);
  if (checked) return { ...checked, name: CHECK.name };
  const family = known ?? byProcess(history) ?? (history.software ? undefined : byOpening(history));
  if (!family?.inVersion) return family ?? UNKNOWN;
  const version = history.software?.version ?? family.versionInClientId?.exec(name)?.[1];
  return version ? { ...family, ...family.inVersion(version) } : family;
}

/** The check's settings are for the broker itself, as it starts its own proxy to match them. */
export function isCheck({ name }: SettingNames): boolean {
  return name === CHECK.name;
}

export function identifySoftware(history: ConnectionHistory): Software | undefined {
  const { software, clientId = '' } = history;
  if (software) {
    const name = FAMILIES.find(({ softwareName }) => softwareName === software.name)?.label ?? software.name;
    return { label: printable(`${name} ${software.version}`, 80).trim(), guessed: false };
  }
  const known = findFamily(clientId) ?? byProcess(history);
  if (known) {
    const version = known.versionInClientId?.exec(clientId)?.[1];
    return { label: version ? `${known.label} ${version}` : known.label, guessed: false };
  }
  const hinted = byOpening(history);
  return hinted && { label: `probably ${hinted.label}`, guessed: true };
}

/** Such as "Java 4.4.0", or null if the traffic does not show it. */
export function softwareOf(history: ConnectionHistory): string | null {
  return identifySoftware(history)?.label ?? null;
}
