import type { ApiRanges } from '../diagnosis/history.ts';
import { API } from '../protocol/api-keys.ts';

/** Newest first: a release, and a request version that its message definitions were the first to have. */
const MARKERS: [release: string, apiKey: number, version: number][] = [
  ['4.4', API.ApiVersions, 5],
  ['4.2', API.ShareFetch, 2],
  ['4.1', API.Produce, 13],
  ['4.0', API.Metadata, 13],
  ['3.9', API.Fetch, 17],
  ['3.8', API.Produce, 11],
  ['3.7', API.Produce, 10],
  ['3.5', API.Fetch, 15],
  ['3.1', API.Fetch, 13],
  ['2.8', API.Produce, 9],
  ['2.4', API.Produce, 8],
  ['2.1', API.Produce, 7],
  ['1.0', API.Produce, 5],
  ['0.11', API.Produce, 3],
  ['0.10', API.ApiVersions, 0],
];

/** A broker never names its release, but the versions that it offers give a lower bound. */
export function brokerRelease(offered: ApiRanges): string | undefined {
  const release = MARKERS.find(([, apiKey, version]) => (offered.get(apiKey)?.max ?? -1) >= version)?.[0];
  return release && `Kafka ${release} or later, by its API versions`;
}
