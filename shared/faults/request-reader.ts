import type { SaslStep } from '../capture/sasl-facts.ts';
import { consumerBlobs } from '../describe/consumer-summary.ts';
import { API } from '../protocol/api-keys.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import { findLayout, headerOnlyLayout } from '../protocol/schemas.ts';
import { findSubjects, type TopicNames } from '../protocol/subjects.ts';
import { asBytes, asText, type Struct } from '../protocol/value.ts';
import { type FrameHead, RAW_TOKEN, type RelayState } from '../relay/frame-hook.ts';
import { FetchSession } from './fetch-session.ts';
import type { RequestFacts } from './request-facts.ts';

export interface ReadRequest {
  head: FrameHead;
  facts: RequestFacts;
  /** Undefined if it cannot be decoded. It may refer to the frame's bytes, which are only lent. */
  body: Struct | undefined;
  /** For a SASL token. */
  step: SaslStep | undefined;
}

/** Reads the requests of one connection, and remembers what a later one does not repeat. */
export class RequestReader {
  private readonly session = new FetchSession();
  private readonly topics: TopicNames;
  private readonly broker: () => readonly string[];
  private client = '';

  constructor(topics: TopicNames, broker: () => readonly string[]) {
    this.topics = topics;
    this.broker = broker;
  }

  /** What a rule about logins is tested on. */
  loginFacts(version: number, user: string | undefined): RequestFacts {
    const { client } = this;
    return {
      apiKey: API.SaslAuthenticate,
      version,
      client,
      user,
      broker: this.broker(),
      topics: [],
      groups: [],
    };
  }

  read(frame: Uint8Array, head: FrameHead, { login }: RelayState): ReadRequest {
    const { apiKey, version } = head;
    const raw = head === RAW_TOKEN;
    const layout = findLayout(apiKey, version, 'request');
    const message = raw
      ? undefined
      : readMessage(frame, layout ?? headerOnlyLayout(apiKey, version, 'request'));
    if (message) this.client = asText(message.header.ClientId) ?? '';
    let body = layout && !message?.problem ? message?.body : undefined;
    if (body && apiKey === API.Fetch) body = this.session.complete(body, version);
    const token = raw
      ? frame.subarray(SIZE_PREFIX)
      : apiKey === API.SaslAuthenticate && asBytes(body?.AuthBytes);
    const sasl = token && login.exchanging ? login.peek(token, 'client', raw).facts : undefined;
    const facts = { ...this.loginFacts(version, sasl?.user ?? login.user), apiKey };
    if (layout && body) {
      const { topics, groups } = findSubjects(body, layout.body, this.topics);
      const isGroupCall = apiKey === API.JoinGroup || apiKey === API.SyncGroup;
      facts.topics = isGroupCall ? consumerBlobs(apiKey, body).flatMap((blob) => blob.topics) : topics;
      facts.groups = groups;
    }
    return { head, facts, body, step: sasl?.step };
  }
}
