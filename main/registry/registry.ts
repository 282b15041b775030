// A client of a Confluent-compatible Schema Registry. It only reads, and follows no redirect: the secret goes to
// the address that the user named, and no other.

import type { Dispatcher } from 'undici';
import * as z from 'zod/mini';
import { unquoted } from '../../shared/address.ts';
import type { RegistrySettings } from '../../shared/api/decoding.ts';
import { formatBytes } from '../../shared/format.ts';
import { MAX_SCHEMA_BYTES, MAX_SCHEMA_FILES } from '../../shared/payloads/limits.ts';
import type { SchemaId } from '../../shared/payloads/schema-id.ts';
import { parseObject } from '../../shared/sasl/json-object.ts';
import type { SchemaTexts } from '../../shared/schemas/compile.ts';
import { UserError } from '../../shared/user-error.ts';
import { type RegistryClient, RegistryError } from '../schemas/registry-client.ts';
import { errorReason } from '../system-error.ts';
import { loadRoots } from '../tls/credentials.ts';
import { defaultRoots, httpDispatcher } from '../tls/http-dispatcher.ts';

const TIMEOUT_SECONDS = 5;
/** For a schema with all of its references. */
const WHOLE_TIMEOUT_SECONDS = 30;

const answer = z.object({
  schema: z.string(),
  schemaType: z.nullish(z.string()),
  references: z.nullish(z.array(z.object({ name: z.string(), subject: z.string(), version: z.int() }))),
});
type Answer = z.infer<typeof answer>;

/** Clients take a list of a registry's nodes, of which this is the first. No error repeats the text. */
function parseUrl(text: string): URL {
  const first = unquoted(text.trim()).split(',')[0]?.trim() ?? '';
  if (text.includes('@'))
    throw new UserError(
      "The registry's address takes no name or password: give them apart",
      'schemaRegistry',
    );
  const url = /^https?:\/\//i.test(first) && URL.canParse(first) ? new URL(first) : undefined;
  if (!url || url.search)
    throw new UserError(
      "The registry's address is not a URL such as http://localhost:8081",
      'schemaRegistry',
    );
  return url;
}

function authorizationOf({ user, secret }: RegistrySettings): string | undefined {
  if (user) return `Basic ${Buffer.from(`${user}:${secret ?? ''}`).toString('base64')}`;
  const token = secret?.trim().replace(/^Bearer\s+/i, '');
  if (token && !/^[!-~]+$/.test(token))
    throw new UserError(
      'Without a user the secret is a bearer token, which has no spaces',
      'schemaRegistryUser',
    );
  return token ? `Bearer ${token}` : undefined;
}

export class Registry implements RegistryClient {
  readonly name: string;

  private readonly url: URL;
  private readonly authorization: string | undefined;
  private readonly dispatcher: Dispatcher;

  /** Refuses bad settings, and asks nothing yet. */
  static async open(settings: RegistrySettings): Promise<Registry> {
    const [url, authorization] = [parseUrl(settings.url), authorizationOf(settings)];
    const { ca, caPassword } = settings;
    const roots = ca ? await loadRoots(ca, caPassword ? [caPassword] : []) : undefined;
    return new Registry(url, authorization, await httpDispatcher(url, async () => roots ?? defaultRoots()));
  }

  private constructor(url: URL, authorization: string | undefined, dispatcher: Dispatcher) {
    this.url = url;
    this.name = url.origin + url.pathname.replace(/\/+$/, '');
    this.authorization = authorization;
    this.dispatcher = dispatcher;
  }

  async fetch(id: SchemaId): Promise<SchemaTexts> {
    const deadline = Date.now() + WHOLE_TIMEOUT_SECONDS * 1000;
    const top = await this.get(`/schemas/${typeof id === 'number' ? 'ids' : 'guids'}/${id}`, `schema ${id}`);
    const format = top.schemaType ?? 'AVRO';
    const references: SchemaTexts['references'] = [];
    const seen = new Set<string>();
    let size = top.schema.length;
    // JSON is read without its schema's references.
    const wanted = format === 'JSON' ? [] : (top.references ?? []);
    for (const { name, subject, version } of wanted) {
      // A version that was deleted softly still serves the schemas that refer to it.
      const path = `/subjects/${encodeURIComponent(Buffer.from(subject).toString())}/versions/${version}?deleted=true`;
      if (seen.has(path)) continue;
      if (seen.add(path).size > MAX_SCHEMA_FILES || size > MAX_SCHEMA_BYTES || Date.now() > deadline)
        throw new RegistryError('schema', `Schema ${id} has too many references, or too large ones`);
      const { schema, references: further } = await this.get(path, `a reference of schema ${id}`);
      size += schema.length + name.length;
      references.push({ name, text: schema });
      wanted.push(...(further ?? []).slice(0, MAX_SCHEMA_FILES + 1));
    }
    return { format, text: top.schema, references };
  }

  /** Ends the requests that are under way. */
  async close(): Promise<void> {
    await this.dispatcher.destroy();
  }

  private async get(path: string, what: string): Promise<Answer> {
    const { name, authorization } = this;
    const { status, text } = await this.request(path);
    const login = authorization ? 'refused the login' : 'needs a login';
    if (status === 401) throw new RegistryError('registry', `${name} ${login} (HTTP 401)`);
    if (status === 403) throw new RegistryError('schema', `${name} ${login} for ${what} (HTTP 403)`);
    if (status === 404) throw new RegistryError('absent', `${name} does not have ${what}`);
    if (status >= 300 && status < 400)
      throw new RegistryError('registry', `${name} answered with a redirect, which is not followed`);
    if (status !== 200) throw new RegistryError('schema', `${name} answered HTTP ${status} for ${what}`);
    if (text.length > MAX_SCHEMA_BYTES)
      throw new RegistryError('schema', `${name} gave over ${formatBytes(MAX_SCHEMA_BYTES)} for ${what}`);
    const { data } = answer.safeParse(parseObject(text));
    if (!data)
      throw new RegistryError('registry', `${name} answered with no schema. Is it a Schema Registry?`);
    return data;
  }

  private async request(path: string): Promise<{ status: number; text: string }> {
    const { url, name, authorization } = this;
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const read = async (): Promise<{ status: number; text: string }> => {
      const { statusCode, body } = await this.dispatcher.request({
        origin: url.origin,
        path: name.slice(url.origin.length) + path,
        method: 'GET',
        headers: {
          accept: 'application/vnd.schemaregistry.v1+json, application/json',
          'user-agent': 'kaftap',
          authorization,
        },
        signal,
      });
      let text = '';
      for await (const part of body.setEncoding('utf8')) {
        text += part;
        if (text.length > MAX_SCHEMA_BYTES) break;
      }
      return { status: statusCode, text };
    };
    // The signal does not end a request that is still connecting.
    const timeout = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
    try {
      return await Promise.race([read(), timeout]);
    } catch (error) {
      if (signal.aborted)
        throw new RegistryError('registry', `${name} did not answer in ${TIMEOUT_SECONDS} s`);
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw new RegistryError('registry', `Cannot reach ${name}: ${errorReason(cause)}`);
    }
  }
}
