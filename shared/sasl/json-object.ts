import type { Json, JsonObject } from '../capture/sasl-facts.ts';
import { MASKED_TEXT } from '../masking/mask.ts';
import { looksSecret, namesSecret } from '../secret-text.ts';

const MAX_JSON_LENGTH = 64 * 1024;
const MAX_DEPTH = 8;

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  if (text.length > MAX_JSON_LENGTH) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function publicValue(value: unknown, depth: number): Json {
  if (typeof value === 'string') return looksSecret(value) ? MASKED_TEXT : value;
  if (typeof value === 'boolean' || (typeof value === 'number' && Number.isFinite(value))) return value;
  if (depth >= MAX_DEPTH) return '…';
  if (Array.isArray(value)) return value.map((item) => publicValue(item, depth + 1));
  return isObject(value) ? publicObject(value, depth + 1) : null;
}

function canHoldText(value: unknown): boolean {
  return typeof value === 'string' || Array.isArray(value) || isObject(value);
}

function publicObject(object: Record<string, unknown>, depth: number): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([name, value]) => [
      name,
      canHoldText(value) && namesSecret(name) ? MASKED_TEXT : publicValue(value, depth),
    ]),
  );
}

/** A JSON object from the wire, bounded in depth and without members that look like secrets. */
export function parsePublicObject(text: string): JsonObject | undefined {
  const object = parseObject(text);
  return object && publicObject(object, 0);
}

export function jsonText(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(jsonText).join(', ');
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? 'none');
}
