// Hands each frame to the analysers of its API.
import { type Exchange, LazyFrame } from '../analyser.ts';
import type { AnalyserName, Analyses } from '../analysers/all.ts';
import type { ConnectionHistory } from '../history.ts';
import type { Lookups } from '../update-history.ts';

type AnyAnalysis = Analyses[AnalyserName];

const NONE: readonly AnyAnalysis[] = [];

class LazyExchange implements Exchange {
  readonly response: LazyFrame;
  readonly hasError: boolean;
  private readonly lookups: Lookups;
  private known: LazyFrame | undefined = undefined;

  constructor(response: LazyFrame, hasError: boolean, lookups: Lookups) {
    this.response = response;
    this.hasError = hasError;
    this.lookups = lookups;
  }

  request(): LazyFrame | undefined {
    const frame = this.known ? undefined : this.lookups.frame(this.response.frame.requestId);
    if (frame) this.known = new LazyFrame(frame);
    return this.known;
  }
}

export class Dispatch {
  /** Both by API key. */
  private readonly ofRequests: AnyAnalysis[][] = [];
  private readonly ofResponses: AnyAnalysis[][] = [];

  constructor(analyses: readonly AnyAnalysis[]) {
    for (const analysis of analyses) {
      for (const key of analysis.requestApis)
        this.ofRequests[key] = [...(this.ofRequests[key] ?? []), analysis];
      for (const key of analysis.apis) this.ofResponses[key] = [...(this.ofResponses[key] ?? []), analysis];
    }
  }

  addRequest(request: LazyFrame, history: ConnectionHistory, lookups: Lookups): void {
    for (const analysis of this.ofRequests[request.frame.apiKey] ?? NONE)
      analysis.addRequest(request, history, lookups);
  }

  addResponse(response: LazyFrame, hasError: boolean, history: ConnectionHistory, lookups: Lookups): void {
    const analyses = this.ofResponses[response.frame.apiKey];
    if (!analyses) return;
    const exchange = new LazyExchange(response, hasError, lookups);
    for (const analysis of analyses) analysis.addExchange(exchange, history, lookups);
  }
}
