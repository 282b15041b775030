import { Analysis } from '../analyser.ts';
import type { Clusters } from '../clusters.ts';
import { producers } from '../producers/producers.ts';
import { consumption } from './consumption.ts';
import { followGroups } from './groups.ts';
import { offeredVersions } from './offered-versions.ts';

/** Starts every analyser on one capture. Rules and views reach an analyser's states by its name here. */
export const startAnalysers = (clusters: Clusters) => ({
  consumption: new Analysis(consumption, clusters),
  groups: new Analysis(followGroups(), clusters),
  offeredVersions: new Analysis(offeredVersions, clusters),
  producers: new Analysis(producers, clusters),
});

export type Analyses = ReturnType<typeof startAnalysers>;
export type AnalyserName = keyof Analyses;
