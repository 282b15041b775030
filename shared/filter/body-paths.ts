// Every `body.PATH` that some version of some message has.
import type { Field, StructLayout } from '../protocol/layout.ts';
import { findLayout, listApis } from '../protocol/schemas.ts';

export interface BodyPath {
  /** In Kafka's letter case, such as `body.Brokers.Port`. */
  name: string;
  /** The APIs whose requests and whose responses have it. Other frames need no decoding. */
  apis: Record<'request' | 'response', Set<number>>;
  types: Set<Field['type']>;
  /** By their last name, in lower case. */
  children: Map<string, BodyPath>;
}

function newPath(name: string): BodyPath {
  return { name, apis: { request: new Set(), response: new Set() }, types: new Set(), children: new Map() };
}

function collect(): BodyPath {
  const body = newPath('body');
  for (const { key, min, max } of listApis()) {
    for (const direction of ['request', 'response'] as const) {
      const add = (parent: BodyPath, { fields, tagged }: StructLayout): void => {
        for (const { name, type, struct } of [...fields, ...tagged]) {
          const path = parent.children.get(name.toLowerCase()) ?? newPath(`${parent.name}.${name}`);
          parent.children.set(name.toLowerCase(), path);
          path.apis[direction].add(key);
          path.types.add(type);
          if (struct) add(path, struct);
        }
      };
      for (let version = min; version <= max; version++) {
        const layout = findLayout(key, version, direction);
        if (layout) add(body, layout.body);
      }
    }
  }
  return body;
}

let root: BodyPath | undefined;

export function isBodyPath(name: string): boolean {
  return /^body\./i.test(name);
}

/** Follows a dotted name as far as it is known. `unknown` is the first part that is not. */
export function followBodyPath(name: string): { path: BodyPath; unknown: string | undefined } {
  root ??= collect();
  let path = root;
  for (const part of name.split('.').slice(1)) {
    const child = path.children.get(part.toLowerCase());
    if (!child) return { path, unknown: part };
    path = child;
  }
  return { path, unknown: undefined };
}
