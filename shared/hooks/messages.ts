// What a hook and Kaftap say to each other. A hook is the small part of Kaftap that runs inside a client's
// process; its channel is one loopback connection. docs/architecture.md describes the exchange.
import * as z from 'zod/mini';
import { callbackFacts } from '../capture/events.ts';

const text = z.string().check(z.maxLength(100_000));
const optionalText = z.optional(z.nullable(text));
const address = z.object({ host: text, port: z.int() });
const time = z.number().check(z.gte(0), z.lte(8.64e15));
/** A hook numbers its own connections. */
const inConnection = { connection: z.uint32(), time };

const session = {
  serverName: optionalText,
  protocol: optionalText,
  cipher: optionalText,
  /** The broker's certificates as base64 DER, leaf first. */
  chain: z.optional(z.nullable(z.array(text))),
  clientCertificate: z.optional(z.nullable(z.boolean())),
};

export const hello = z.object({
  type: z.literal('hello'),
  token: text,
  runtime: text,
  version: text,
  pid: z.int(),
  /** The main class, jar, script or module. Never an argument, which could be a secret. */
  name: text,
});

/** All that a hook may send between its hello and Kaftap's welcome: it has messages, which wait for that. */
export const queued = z.object({ type: z.literal('queued') });

export const connectionMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('open'),
    ...inConnection,
    ...address.shape,
    /** The package that dialled, where the hook can tell. */
    library: optionalText,
    /** The connection was open before the hook came. */
    midstream: z.optional(z.boolean()),
  }),
  z.object({ type: z.literal('connected'), ...inConnection, local: address, remote: address }),
  z.object({ type: z.literal('dial-failed'), ...inConnection, code: text, message: text }),
  z.object({ type: z.literal('tls-started'), ...inConnection }),
  z.object({ type: z.literal('tls-established'), ...inConnection, ...session }),
  z.object({ type: z.literal('tls-failed'), ...inConnection, ...session, code: optionalText, message: text }),
  z.object({
    type: z.literal('close'),
    ...inConnection,
    by: z.enum(['client', 'broker']),
    how: z.enum(['fin', 'reset']),
  }),
  /** The hook dropped these bytes, because Kaftap was slow. */
  z.object({ type: z.literal('gap'), ...inConnection, clientBytes: z.number(), brokerBytes: z.number() }),
]);

/** The hook of a librdkafka client asks for a proxy, and waits for a `ProxyAnswer`. */
const proxyRequest = z.object({
  type: z.literal('proxy'),
  request: z.uint32(),
  library: z.enum(['confluent-kafka', 'confluent-kafka-javascript', 'node-rdkafka', 'kcat']),
  /** librdkafka's own. */
  version: z.optional(text),
  /** In the client's order. Those of TLS may be secret. */
  settings: z.array(z.tuple([text, z.string()])),
  cwd: text,
  certificatePaths: z.array(text),
});

const callbackReport = z.object({
  type: z.literal('oauth-callback'),
  ...callbackFacts,
  name: optionalText,
  detail: optionalText,
  expiry: z.optional(z.nullable(z.number())),
});

export const clientMessage = z.discriminatedUnion('type', [
  proxyRequest,
  /** The hook gave up waiting, and left the client alone. */
  z.object({ type: z.literal('unanswered'), library: proxyRequest.shape.library }),
  callbackReport,
]);

export interface ProxyAnswer {
  type: 'proxy';
  request: number;
  /** For a copy of the client's settings. Without it, the client is left alone. */
  changes?: { remove: string[]; set: Record<string, string> };
}

export type ClientMessage = z.infer<typeof clientMessage>;
export type ProxyRequest = z.infer<typeof proxyRequest>;
export type CallbackReport = z.infer<typeof callbackReport>;
export type ConnectionMessage = z.infer<typeof connectionMessage>;
export type MessageOf<Type extends ConnectionMessage['type']> = Extract<ConnectionMessage, { type: Type }>;
