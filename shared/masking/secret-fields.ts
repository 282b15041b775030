// Secrets that travel outside a login.

import { isSameFrom, toUtf8 } from '../bytes.ts';
import { API } from '../protocol/api-keys.ts';
import type { Direction, Layout } from '../protocol/layout.ts';
import { PUBLIC_CONFIGS } from '../protocol/public-configs.ts';
import type { Span } from '../protocol/reader.ts';
import { visitTopics } from '../protocol/scan.ts';
import { asText } from '../protocol/value.ts';
import { holdsSecretSetting, looksSecret } from '../secret-text.ts';
import type { Range } from './mask.ts';
import { holdsUrlSecret } from './settings-text.ts';

const CONFIG_VALUE = 'Value';

/** The names of the fields to mask, at any depth. */
const CARRIERS: Record<Direction, Map<number, string[]>> = {
  request: new Map([
    [API.SaslAuthenticate, ['AuthBytes']],
    [API.CreateTopics, [CONFIG_VALUE]],
    [API.AlterConfigs, [CONFIG_VALUE]],
    [API.IncrementalAlterConfigs, [CONFIG_VALUE]],
    [API.RenewDelegationToken, ['Hmac']],
    [API.ExpireDelegationToken, ['Hmac']],
    [API.AlterUserScramCredentials, ['Salt', 'SaltedPassword']],
    [API.Envelope, ['RequestData']],
    [API.StreamsGroupHeartbeat, [CONFIG_VALUE]],
  ]),
  response: new Map([
    [API.SaslAuthenticate, ['AuthBytes']],
    [API.CreateTopics, [CONFIG_VALUE]],
    [API.DescribeConfigs, [CONFIG_VALUE]],
    [API.CreateDelegationToken, ['Hmac']],
    [API.DescribeDelegationToken, ['Hmac']],
    [API.Envelope, ['ResponseData']],
    [API.FetchSnapshot, ['UnalignedRecords']],
    [API.StreamsGroupDescribe, [CONFIG_VALUE]],
  ]),
};

export function secretFieldsOf(apiKey: number, direction: Direction): readonly string[] | undefined {
  return (direction === 'request' ? CARRIERS.request : CARRIERS.response).get(apiKey);
}

/** The metadata log holds SCRAM keys and config values. */
export const METADATA_LOG_FIELDS: readonly string[] = ['Records'];

const METADATA_LOG_NAME = toUtf8('__cluster_metadata');
const METADATA_LOG_ID = Uint8Array.from({ length: 16 }, (_, at) => (at === 15 ? 1 : 0));

/** Every Fetch is asked this, so no name is decoded. */
export function fetchesMetadataLog(request: Uint8Array, layout: Layout): boolean {
  let found = false;
  visitTopics(request, layout, (start, end, isId) => {
    found ||= isSameFrom(0, isId ? METADATA_LOG_ID : METADATA_LOG_NAME, { source: request, start, end });
  });
  return found;
}

/** Requests do not say which configs are sensitive, so a value is shown only under a name that Kafka defines as public. */
function isPublicConfig(name: string, value: string): boolean {
  if (/^(TRACE|DEBUG|INFO|WARN|ERROR|FATAL)$/.test(value)) return true;
  if (holdsUrlSecret(value) || holdsSecretSetting(value) || looksSecret(value)) return false;
  const unprefixed = name.replace(/^listener\.name\.[^.]+\./, '');
  return (
    PUBLIC_CONFIGS.has(unprefixed) ||
    PUBLIC_CONFIGS.has(unprefixed.replace(/^[^.]+\.(?=sasl\.|connections\.)/, ''))
  );
}

/** The contents of the fields called `names`, among `spans` and below. */
export function findFields(spans: readonly Span[], names: readonly string[], into: Range[] = []): Range[] {
  for (const span of spans) {
    // A Streams client's tags have a Value too, but are no configs.
    if (span.field.name !== 'ClientTags') findFields(span.children, names, into);
    if (!names.includes(span.field.name) || span.contentStart === span.end) continue;
    if (span.field.name === CONFIG_VALUE) {
      const name = asText(spans.find((sibling) => /^(Name|Key)$/.test(sibling.field.name))?.value);
      if (isPublicConfig(name ?? '', asText(span.value) ?? '')) continue;
    }
    into.push([span.contentStart, span.end]);
  }
  return into;
}
