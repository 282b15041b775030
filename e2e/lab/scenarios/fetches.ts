import type { Scenarios } from './scenario.ts';

export const FETCHES: Scenarios = {};
