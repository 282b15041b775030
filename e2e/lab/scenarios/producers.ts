import type { Scenarios } from './scenario.ts';

export const PRODUCERS: Scenarios = {};
