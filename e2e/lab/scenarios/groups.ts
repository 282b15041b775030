import type { Scenarios } from './scenario.ts';

export const GROUPS: Scenarios = {};
