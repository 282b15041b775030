import { API } from '../protocol/api-keys.ts';
import type { Direction, Layout } from '../protocol/layout.ts';
import { findApi, findLayout, headerOnlyLayout, rawTokenLayout } from '../protocol/schemas.ts';
import { LABEL, NO_API } from './frame.ts';

/**
 * The first ApiVersions comes before any range is narrowed, so it may be newer than we know. Its
 * response has so far only grown by tagged fields, and is read with the newest layout.
 */
export function knownLayout(apiKey: number, version: number, direction: Direction): Layout | undefined {
  const layout = findLayout(apiKey, version, direction);
  if (layout || apiKey !== API.ApiVersions || direction === 'request' || version < 0) return layout;
  return findLayout(apiKey, findApi(apiKey)?.max ?? 0, direction);
}

/** How to read a recorded frame's bytes; undefined when not even its API is known. */
export function layoutOf(
  apiKey: number,
  version: number,
  direction: Direction,
  labels: number,
): Layout | undefined {
  if (apiKey === NO_API) return undefined;
  if (labels & LABEL['raw-sasl']) return rawTokenLayout(direction);
  return knownLayout(apiKey, version, direction) ?? headerOnlyLayout(apiKey, version, direction);
}
