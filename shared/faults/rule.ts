// Faults on demand, as docs/faults.md describes them. A *rule* is `ACTION [times N] [when FILTER]`. This file parses
// one, `rule-set.ts` holds those of a proxy and counts their *hits*, and `injector.ts` carries them out on one
// connection. Nothing in this folder does I/O.
import { type Fault, fault as faultShape } from '../capture/fault.ts';
import { parseFilter } from '../filter/parse.ts';
import { cited, didYouMean, FilterProblem, plainName } from '../filter/problem.ts';
import type { Term } from '../filter/source.ts';
import { operatorOf, signOf, tokenize } from '../filter/tokens.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { errorCodesByName, errorName } from '../protocol/error-codes.ts';
import { apiName, listApis } from '../protocol/schemas.ts';
import { UserError } from '../user-error.ts';
import { apisThatCarry } from './error-table.ts';
import { requestTest } from './request-facts.ts';

export interface Rule {
  fault: Fault;
  /** Undefined for no limit. */
  times: number | undefined;
  when: Term;
  /** The only APIs whose requests it can hit. Undefined for all. */
  apis: ReadonlySet<number> | undefined;
}

const ACTIONS = faultShape.shape.action.options;
const FIELDS = ['api', 'version', 'client', 'user', 'broker', 'topic', 'group'];
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };
const MAX_RULES = 50;
const MAX_MS = 24 * 3_600_000;

function refuse(message: string): never {
  throw new UserError(message, 'fault');
}

function concernsLogin({ action }: Fault): boolean {
  return action === 'refuse-login' || action === 'expire-session';
}

function parseDuration(action: string, text: string): number {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|s|m|min|h)$/.exec(text.toLowerCase()) ?? [];
  const ms = Math.round(Number(digits) * (UNITS[unit] ?? Number.NaN));
  if (ms >= 1 && ms <= MAX_MS) return ms;
  return refuse(`${action} needs a duration from 1ms to 24h, such as 3s${text && `, not ${cited(text)}`}`);
}

function parseError(text: string): number {
  if (text === '') refuse("error needs the name of one of Kafka's errors, such as NOT_LEADER_OR_FOLLOWER");
  const codes = errorCodesByName();
  const found = [...codes].find(([name, code]) => plainName(name) === plainName(text) || `${code}` === text);
  return found?.[1] ?? refuse(`No error is named ${cited(text)}.${didYouMean(text, [...codes.keys()])}`);
}

function parseAction(text: string): Fault {
  const [word = '', ...words] = text.split(' ');
  const argument = words.join(' ');
  const action = ACTIONS.find((each) => plainName(each) === plainName(word));
  if (!action) refuse(`A rule starts with one of ${ACTIONS.join(', ')}.${didYouMean(word, ACTIONS)}`);
  if (action === 'error') return { action, code: parseError(argument) };
  if (action === 'delay' || action === 'throttle' || action === 'expire-session')
    return { action, ms: parseDuration(action, argument) };
  return argument ? refuse(`Expected times or when after ${action}, not ${cited(argument)}`) : { action };
}

/** Refuses a field that a rule cannot know. `filter` has parsed, so a term starts the text or follows one of four signs. */
function comparedFields(filter: string, fault: Fault): string[] {
  const allowed = concernsLogin(fault)
    ? FIELDS.filter((name) => name !== 'topic' && name !== 'group')
    : FIELDS;
  const tokens = tokenize(filter);
  return tokens.flatMap((token, at) => {
    const startsTerm =
      !signOf(token) && (at === 0 || ['&&', '||', '!', '('].includes(signOf(tokens[at - 1]) ?? ''));
    const compares = operatorOf(tokens[at + 1]) || signOf(tokens[at + 1]) === '!';
    if (startsTerm && !(compares && allowed.includes(token.text.toLowerCase())))
      refuse(`The when of ${fault.action} can compare ${allowed.join(', ')}, but not ${cited(token.text)}`);
    return startsTerm ? token.text.toLowerCase() : [];
  });
}

/** The APIs that an action applies to, if not all. */
function apisOf(fault: Fault): number[] | undefined {
  if (concernsLogin(fault)) return [API.SaslAuthenticate];
  if (fault.code !== undefined) return apisThatCarry(fault.code);
  if (fault.action !== 'throttle') return undefined;
  // No quota applies to what comes before a login.
  return listApis().flatMap(({ key }) => (isLoginApi(key) || key === API.ApiVersions ? [] : key));
}

function refuseApi(fault: Fault, apiKey: number, possible: number[]): never {
  if (fault.code === undefined) refuse(`${fault.action} does not apply to ${apiName(apiKey)}`);
  const names = possible.map(apiName);
  const others = names.length > 8 ? `${names.slice(0, 8).join(', ')} and others` : names.join(', ');
  refuse(`${apiName(apiKey)} cannot carry ${errorName(fault.code)}. A broker gives it for ${others}`);
}

/** Throws a `UserError` that names what is wrong. */
export function parseRule(text: string): Rule {
  const [, head = '', filter] = /^(.*?)(?:\swhen\b(.*))?$/is.exec(text) ?? [];
  const [action = '', count, ...more] = head
    .trim()
    .replace(/\s+/g, ' ')
    .split(/ times\b ?/i);
  const fault = parseAction(action);
  if (count !== undefined && (more.length > 0 || !/^[1-9]\d{0,8}$/.test(count)))
    refuse('times needs a whole number from 1 up, and comes before when');
  if (filter?.trim() === '') refuse('when needs a filter, such as api == Produce');
  const when = parseFilter(filter ?? '');
  if (when instanceof FilterProblem)
    refuse(/\stimes\s+\d+\s*$/i.test(text) ? 'times comes before when' : `After when: ${when.message}`);
  const fields = comparedFields(filter ?? '', fault);

  const possible = apisOf(fault);
  if (possible?.length === 0) {
    const hint = errorName(fault.code ?? 0) === 'SASL_AUTHENTICATION_FAILED' ? '. Use refuse-login' : '';
    refuse(`Kaftap cannot inject ${errorName(fault.code ?? 0)} into any response${hint}`);
  }
  for (const apiKey of when.apis ?? [])
    if (possible?.includes(apiKey) === false) refuseApi(fault, apiKey, possible);
  if (possible && fields.every((field) => field === 'api')) {
    const test = requestTest(when);
    const passes = (apiKey: number): boolean =>
      test({ apiKey, version: 0, client: '', user: undefined, broker: [], topics: [], groups: [] });
    const named = listApis().find(({ key }) => passes(key));
    if (named && !possible.some(passes)) refuseApi(fault, named.key, possible);
  }
  const apis = when.apis ?? (possible && new Set(possible));
  return { fault, times: count === undefined ? undefined : Number(count), when, apis };
}

/** Among several rules, the error also says which one it is about. */
export function requireRules(texts: readonly string[]): void {
  if (texts.length > MAX_RULES) refuse(`A proxy takes ${MAX_RULES} rules at most`);
  for (const text of texts) {
    try {
      parseRule(text);
    } catch (error) {
      if (texts.length > 1 && error instanceof UserError) refuse(`In ${cited(text)}: ${error.message}`);
      throw error;
    }
  }
}
