// The client's settings as a fix names them: each by its role, such as `trust`, and in its library's own words.
import type { SettingNames } from '../clients/family.ts';
import { clientSetting, type Phrase } from '../options/phrase.ts';
import { familyOf, isCheck } from './clients.ts';
import type { ConnectionHistory } from './history.ts';

type Role = Exclude<
  keyof SettingNames,
  | 'name'
  | 'onClose'
  | 'restampsRetries'
  | 'group'
  | 'protocol'
  | 'tls'
  | 'mechanism'
  | 'mechanisms'
  | 'reconnectBackoff'
>;

export function settingOf(history: ConnectionHistory, role: Role): Phrase {
  return clientSetting(role, familyOf(history)[role]);
}

/** An instruction, such as "set `security.protocol=SSL`". */
export function setProtocol(
  history: ConnectionHistory,
  protocol: Parameters<SettingNames['protocol']>[0],
): Phrase {
  return clientSetting('protocol', familyOf(history).protocol(protocol), protocol);
}

export function mechanismSetting(history: ConnectionHistory, mechanism: string): Phrase {
  return clientSetting('mechanism', familyOf(history).mechanism(mechanism), mechanism);
}

/** Such as "KafkaJS may only report `Closed connection`". Undefined where the client's words are unknown. */
export function reportOnClose(history: ConnectionHistory): string | undefined {
  const family = familyOf(history);
  const { onClose } = family;
  // The check has the words of the client whose file it read, and prints none of them itself.
  const name = isCheck(family) ? 'your client' : family.name;
  return onClose && `${name} may only report \`${[onClose].flat().join('` or `')}\``;
}
