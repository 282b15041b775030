// What consumers read, and why they read nothing. The state and its rules are in `../consumers/`.
import { MAX_LISTENERS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import type { Analyser } from '../analyser.ts';
import { readFetchRequest, readFetchResponse } from '../consumers/follow-fetches.ts';
import {
  readCreateTopics,
  readDeleteTopics,
  readListOffsets,
  readMetadata,
  readOffsetFetch,
} from '../consumers/follow-topics.ts';
import { positionFindings } from '../consumers/position-findings.ts';
import { stormFinding } from '../consumers/request-storm.ts';
import { type Consumption, joinConsumption, type Link, linkOf, newConsumption } from '../consumers/state.ts';
import { TopicFindings } from '../consumers/topic-findings.ts';

/** One Fetch spans many topics, so each cluster has a single state. Each finding names its own subject. */
const CLUSTER = '';

export const consumption: Analyser<Consumption, Link> = {
  apis: [
    API.Fetch,
    API.Metadata,
    API.ListOffsets,
    API.OffsetFetch,
    API.CreateTopics,
    API.DeleteTopics,
    // Only to learn of every connection, and so of its gaps and its close.
    API.ApiVersions,
  ],
  kind: 'topic',
  maxSubjects: MAX_LISTENERS,
  newState: newConsumption,
  join: joinConsumption,
  readRequest(request, context) {
    const { history, lookups } = context;
    const state = context.stateOf(CLUSTER);
    state.gap ||= history.gap;
    context.cached ??= linkOf(state, history);
    if (request.frame.apiKey === API.Fetch)
      readFetchRequest(state, context.cached, request, history, lookups.topics);
  },
  readExchange(exchange, context) {
    const { history } = context;
    const { topics } = context.lookups;
    const { frame } = exchange.response;
    const state = context.stateOf(CLUSTER);
    const mark = { id: frame.id, time: frame.time, history };
    if (frame.apiKey === API.Fetch)
      readFetchResponse(state, context.cached ?? linkOf(state, history), exchange, mark, topics);
    else if (frame.apiKey === API.Metadata) readMetadata(state, exchange, mark);
    else if (frame.apiKey === API.ListOffsets) readListOffsets(state, exchange, mark);
    else if (frame.apiKey === API.OffsetFetch) readOffsetFetch(state, exchange, mark, topics);
    else if (frame.apiKey === API.CreateTopics) readCreateTopics(state, exchange, mark);
    else if (frame.apiKey === API.DeleteTopics) readDeleteTopics(state, exchange, mark);
  },
  readEvent(state, event, history) {
    if (event.type === 'gap') state.gap = true;
    else state.links.delete(history);
  },
  findings(state) {
    const ofTopics = new TopicFindings(state);
    const findings = state.storms.map(stormFinding);
    for (const [name, topic] of state.topics) {
      for (const finding of ofTopics.of(name, topic)) findings.push(finding);
      for (const reader of topic.readers.values()) findings.push(...positionFindings(reader));
    }
    return findings;
  },
};
