// What the rules know of one connection. Its size is bounded, however long the connection lives.

import { hostOf } from '../address.ts';
import type { CloseEvent, EventOf, TlsEvent } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import type { VersionChange } from '../capture/version-changes.ts';
import { printable } from '../format.ts';
import type { Subjects } from '../protocol/subjects.ts';

/** A frame's place in the capture. */
export interface FramePlace {
  id: number;
  row: number;
  time: number;
}

export interface SentFrame extends FramePlace {
  apiKey: number;
  version: number;
}

export interface SeenToken extends FramePlace {
  from: Side;
  raw: boolean;
  facts: SaslFacts;
}

/** One login or re-authentication. */
export interface LoginAttempt {
  mechanism: string;
  raw: boolean;
  reauth: boolean;
  /** Part of it is missing from the capture. */
  incomplete: boolean;
  /** Absent when a Kerberos client sends its first token without a SaslHandshake. */
  handshake?: SentFrame;
  reply?: FramePlace & { code: number; enabled: string[] };
  tokens: SeenToken[];
  /** An error code in answer to a token. */
  error?: FramePlace & { code: number; message: string | undefined };
  /** `lifetimeMs` is 0 for a session without end, and undefined where the broker cannot state it (raw SASL, SaslAuthenticate v0). */
  accepted?: FramePlace & { lifetimeMs: number | undefined };
  /** The first ordinary request that was sent before the login was accepted. */
  stray?: SentFrame;
}

export type ApiRanges = ReadonlyMap<number, { min: number; max: number }>;

/** An authorization error, with what its request was about. */
export interface Denial extends FramePlace, Subjects {
  code: number;
  apiKey: number;
  request: number;
}

export interface ConnectionHistory {
  connection: number;
  /** Grows with each frame and event. */
  revision: number;
  opened?: EventOf<'open'>;
  connected?: EventOf<'connected'>;
  dialFailures: EventOf<'dial-failed'>[];
  tls: TlsEvent[];
  /** The first bytes that were not Kafka's. */
  foreign?: FramePlace & { from: Side; protocol: 'http' | 'unknown' };
  /** Some of its traffic is missing from the capture, so silence proves nothing. */
  gap: boolean;
  close?: CloseEvent;
  /** The request that an injected fault hit, until a response shows that the connection has got over it. */
  injected?: { request: number; withheld: boolean };

  clientId?: string;
  software?: { name: string; version: string };
  /** The first few requests, by which the client's library is recognised. */
  opening: (SentFrame & { correlationId: number | null })[];
  /** The label of the library that an earlier connection with its client id and host opened like. */
  siblingFamily?: string;
  /** The broker's own ranges, and what Kaftap changed of them. */
  versions?: FramePlace & { offered: ApiRanges; changes: VersionChange[] };
  /** The first login and the latest few. */
  logins: LoginAttempt[];
  loginCount: number;

  /** Oldest first. */
  unanswered: SentFrame[];
  /** The number of responses of any kind. */
  responses: number;
  /** The number of responses to requests that a SASL listener answers only after a login. */
  served: number;
  /** Responses since a login was last accepted. */
  answeredSinceLogin: number;
  /** By API key, the first answered request. */
  used: Map<number, SentFrame>;
  denials: Denial[];
  /** The first Produce that the broker refused because its topic id was all zeros. */
  withoutTopicId?: SentFrame;
  /** The rows that the handshake is drawn from, beside those of `logins` and `unanswered`. */
  handshakeRows: number[];
}

export function newHistory(connection: number): ConnectionHistory {
  return {
    connection,
    revision: 0,
    opened: undefined,
    connected: undefined,
    dialFailures: [],
    tls: [],
    foreign: undefined,
    gap: false,
    close: undefined,
    injected: undefined,
    clientId: undefined,
    software: undefined,
    opening: [],
    siblingFamily: undefined,
    versions: undefined,
    logins: [],
    loginCount: 0,
    unanswered: [],
    responses: 0,
    served: 0,
    answeredSinceLogin: 0,
    used: new Map(),
    denials: [],
    withoutTopicId: undefined,
    handshakeRows: [],
  };
}

/** Adds a connection to a finding's. A full list gives up its last, so that it has the first ones and the newest. */
export function listConnection(
  histories: ConnectionHistory[],
  history: ConnectionHistory,
  limit: number,
): void {
  if (!histories.includes(history)) histories[Math.min(histories.length, limit - 1)] = history;
}

/** The client id or, when it sent none, the client's process or host. */
export function clientName({ clientId, opened }: ConnectionHistory): string {
  return printable(
    clientId ??
      opened?.process?.name ??
      opened?.settingsOf ??
      (opened ? hostOf(opened.client) : 'unknown client'),
    200,
  );
}

/** Whether a login was accepted, or a request was served without one. */
export function gotThrough({ served, logins }: ConnectionHistory): boolean {
  return served > 0 || logins.some(({ accepted }) => accepted);
}

/** The broker's own address. */
export function brokerOf({ connected, opened }: ConnectionHistory): string {
  return (connected ?? opened)?.broker ?? 'the broker';
}

/** The client's first token, which says who it is. */
export function credentialOf(login: LoginAttempt | undefined): SeenToken | undefined {
  return login?.tokens.find(({ from }) => from === 'client');
}

export function loginUser(login: LoginAttempt | undefined): string | undefined {
  return login?.tokens.find(({ facts }) => facts.user !== undefined)?.facts.user;
}

export function userOf(history: ConnectionHistory): string | undefined {
  return loginUser(history.logins.findLast((login) => loginUser(login) !== undefined));
}

/** Whether the connection's Kafka frames are hidden in TLS that Kaftap neither terminated nor decrypted. */
export function isEncrypted({ tls }: ConnectionHistory): boolean {
  const relayed = tls.some(({ leg, step }) => leg === 'relayed' && step === 'server-hello');
  return relayed && !tls.some(({ decrypted }) => decrypted);
}

/** The TLS steps that were seen on the wire, unless a key log shows that their handshake succeeded. */
export function relayedSteps({ tls }: ConnectionHistory): TlsEvent[] {
  const opened = tls.some(({ step, decrypted }) => decrypted && step === 'established');
  return opened ? [] : tls.filter(({ leg }) => leg === 'relayed');
}
