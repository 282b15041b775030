// Everything in a capture that is not a frame. These shapes are part of the capture format.
import * as z from 'zod/mini';
import { optionsChange } from '../options/changes.ts';
import { proxyOptions } from '../options/proxy-options.ts';

const text = z.optional(z.string());
const party = z.enum(['client', 'broker', 'kaftap']);
/** Milliseconds since the epoch. */
const time = z.number().check(z.gte(0), z.lte(8.64e15));
const inConnection = { time, connection: z.uint32() };

/** Which of the capture's proxies, counted from 1. Left out for that of `kaftap proxy` or the window. */
const proxy = z.optional(z.uint32());

/** The code of the notice that a librdkafka client got no proxy. */
export const LEFT_ALONE = 'client-left-alone';
/** The code of the notice that a process ended before its hook could send any of its traffic. */
export const UNHEARD = 'process-unheard';

/** What a hook saw of one client's OAuth callback. It never holds a token, or the text of an error. */
export const callbackFacts = {
  time,
  /** Counted by the hook, in each process. */
  client: z.uint32(),
  kind: z.enum(['producer', 'consumer', 'admin']),
  /** `waiting`: the client has work, and the callback has never run. `called` or `ended` ends that. */
  step: z.enum(['waiting', 'called', 'ended', 'returned', 'threw', 'malformed']),
};

const certificate = z.object({
  subject: z.string(),
  issuer: z.string(),
  /** DNS names and IP addresses that it is valid for. */
  names: z.array(z.string()),
  notBefore: z.string(),
  notAfter: z.string(),
  /** Its extended key usage rules out a TLS client. */
  lacksClientAuth: z.optional(z.boolean()),
});

const clientProcess = z.object({
  pid: z.number(),
  /** The main class, jar, script or module. The command line is not kept, as it may hold a secret. */
  name: z.string(),
  /** `jvm`, `python` or `node`, and its version. */
  runtime: z.string(),
  version: z.string(),
  /** On a connection: the package that dialled, where the hook can tell. */
  library: text,
});

const tls = z.object({
  type: z.literal('tls'),
  ...inConnection,
  /**
   * Kaftap's own session with the `client` or the `broker`, or theirs with each other: `relayed` as seen on
   * the wire, and `direct` as a hook saw it inside the client.
   */
  leg: z.enum(['client', 'broker', 'relayed', 'direct']),
  from: party,
  /**
   * `established` and `failed` end a handshake that is not relayed. Under TLS 1.3, a refused client certificate
   * brings `failed` after `established`. `encrypted` is the first unreadable record of a relayed session.
   */
  step: z.enum([
    'client-hello',
    'server-hello',
    'certificate',
    'certificate-request',
    'alert',
    'encrypted',
    'established',
    'failed',
  ]),
  /** The step of a `relayed` session was read with a key log. Such a session is also `established`. */
  decrypted: z.optional(z.boolean()),
  /** The SNI, or the name that the certificate was checked against. */
  serverName: text,
  /** Offered in a ClientHello, as "TLSv1.3". */
  protocols: z.optional(z.array(z.string())),
  protocol: text,
  cipher: text,
  /** The alert's description code, such as 48 for unknown_ca. */
  alert: z.optional(z.number()),
  /** Leaf first: the sender's on a `certificate` step, otherwise that of Kaftap's peer. */
  chain: z.optional(z.array(certificate)),
  /** False when the user switched verification off, or its name check. */
  verified: z.optional(z.boolean()),
  /** Whether the client's side of this leg presented a certificate. */
  clientCertificate: z.optional(z.boolean()),
  /** The certificate that Kaftap presented to the broker, or that a client presented to Kaftap, is not for a TLS client. */
  lacksClientAuth: z.optional(z.boolean()),
  /** What of the broker's certificate the desktop app's TLS library refused (`key-usage`), or may lack (`key-type`). */
  ownLimit: z.optional(z.enum(['key-usage', 'key-type'])),
  /** Why a handshake that is not relayed failed. */
  cause: z.optional(
    z.enum(['untrusted', 'expired', 'name', 'alert', 'not-tls', 'closed', 'timeout', 'other']),
  ),
  message: text,
});

export const captureEvent = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('start'),
    time,
    proxy,
    /** The address to give to clients, such as `localhost:19092`. */
    listen: z.string(),
    targets: z.array(z.string()),
    options: proxyOptions,
  }),
  /** Kaftap began to listen for hooks. */
  z.object({ type: z.literal('hooks'), time }),
  /** A process loaded its hook. */
  z.object({ type: z.literal('process'), time, ...clientProcess.shape }),
  z.object({
    type: z.literal('oauth-callback'),
    ...callbackFacts,
    pid: z.number(),
    runtime: z.string(),
    /** The client id, or else the process's name. */
    name: z.string(),
    /** The method that gave it work, the error's type and place, or the type that was returned. */
    detail: text,
    /** As the callback gave it. */
    expiry: z.optional(z.number()),
  }),
  z.object({
    type: z.literal('listener'),
    time,
    proxy,
    nodeId: z.number(),
    advertised: z.string(),
    listen: z.string(),
  }),
  z.object({
    type: z.literal('open'),
    ...inConnection,
    client: z.string(),
    /** The target, or the address that the broker advertised. */
    broker: z.string(),
    /** Null on the bootstrap listener. */
    nodeId: z.nullable(z.number()),
    /** The client's process, under `kaftap run` and `attach`. */
    process: z.optional(clientProcess),
    /** The client family whose file the latest check read, such as `Java`. It applies to the check's connections only. */
    checkedFamily: text,
    /** The library of the client from whose own settings `kaftap run` set up this connection's proxy. */
    settingsOf: text,
    /** A connection with a `process` and no `proxy` was seen by a hook, and went straight to the broker. */
    proxy,
  }),
  z.object({ type: z.literal('connected'), ...inConnection, broker: z.string(), dialled: z.string() }),
  z.object({
    type: z.literal('dial-failed'),
    ...inConnection,
    broker: z.string(),
    /** Differs from `broker` under a route. */
    dialled: z.string(),
    /** As the system names it: ECONNREFUSED, ENOTFOUND, ETIMEDOUT, … or LOOP for Kaftap's own listener. */
    code: z.string(),
    message: z.string(),
  }),
  tls,
  /** The first close of a connection. */
  z.object({
    type: z.literal('close'),
    ...inConnection,
    by: party,
    how: z.enum(['fin', 'reset']),
    reason: text,
  }),
  /** Part of this connection's traffic is missing from the capture, so silence proves nothing. */
  z.object({ type: z.literal('gap'), ...inConnection, reason: z.string() }),
  z.object({ type: z.literal('notice'), time, proxy, code: z.string(), message: z.string() }),
  /** The count of frames relayed but not recorded so far. */
  z.object({ type: z.literal('dropped'), time, frames: z.number() }),
  /** The user changed the options of the main proxy, or resumed it. They hold for connections that open from here on. */
  z.object({
    type: z.literal('options'),
    time,
    listen: z.string(),
    targets: z.array(z.string()),
    ...optionsChange.shape,
    /** It follows a `stop`. */
    resumed: z.boolean(),
  }),
  /** As `options`, for the caps alone. Only captures of earlier releases hold it. */
  z.object({ type: z.literal('caps'), time, proxy, caps: z.array(z.string()) }),
  /** From a Schema Registry, with the texts of all that it refers to. */
  z.object({
    type: z.literal('schema'),
    time,
    id: z.union([z.number(), z.string()]),
    /** As the registry names it: AVRO, PROTOBUF or JSON. */
    format: z.string(),
    text: z.string(),
    references: z.array(z.object({ name: z.string(), text: z.string() })),
  }),
  z.object({ type: z.literal('stop'), time }),
]);

export type CaptureEvent = z.infer<typeof captureEvent>;
export type EventOf<Type extends CaptureEvent['type']> = Extract<CaptureEvent, { type: Type }>;
export type ConnectionEvent = Extract<CaptureEvent, { connection: number }>;
export type TlsEvent = EventOf<'tls'>;
export type CloseEvent = EventOf<'close'>;
export type ClientProcess = z.infer<typeof clientProcess>;
export type Certificate = z.infer<typeof certificate>;
