// The closed sets of names that filters compare with.
import { LABEL } from '../capture/frame.ts';
import { errorCodesByName } from '../protocol/error-codes.ts';
import { listApis } from '../protocol/schemas.ts';
import type { Names } from './comparisons.ts';

export const API_NAMES: Names = {
  noun: 'API',
  numbers: new Map([...listApis().map(({ name, key }) => [name, key] as const), ['Unknown', -1]]),
  unnamed: /^(?:api)?(\d+)$/i,
};

export const ERROR_NAMES: Names = {
  noun: 'error',
  numbers: errorCodesByName(),
  unnamed: /^(?:error_)?(-?\d+)$/i,
};

export const LABEL_NAMES: Names = { noun: 'label', numbers: new Map(Object.entries(LABEL)) };

export const DIRECTION_NAMES: Names = {
  noun: 'direction',
  numbers: new Map([
    ['request', 0],
    ['response', 1],
  ]),
};

export const STATUS_NAMES: Names = {
  noun: 'status',
  numbers: new Map([
    ['ok', 0],
    ['failed', 1],
  ]),
};
