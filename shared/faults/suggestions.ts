// The rules that suit one request, for "Make this fail".
import { allOf, equals } from '../filter/write.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { apiName } from '../protocol/schemas.ts';
import { ERRORS_OF } from './error-table.ts';
import type { RequestFacts } from './request-facts.ts';

export interface FaultSuggestion {
  /** For a menu, such as "Lose the reply". */
  title: string;
  rule: string;
}

const SUGGESTED_ERRORS = 4;

/** Each hits the next request of the same API and client about the same topic or group, once. */
export function suggestFaults(
  request: Omit<RequestFacts, 'version' | 'broker'>,
  answered: boolean,
): FaultSuggestion[] {
  const { apiKey, client, user, topics, groups } = request;
  const [topic, group] = [topics[0], groups[0]];
  const who = client ? equals('client', client) : user ? equals('user', user) : '';
  const what = group ? equals('group', group) : topic && topics.length === 1 ? equals('topic', topic) : '';
  const once = (title: string, action: string, filter: string): FaultSuggestion => ({
    title,
    rule: `${action} times 1${filter && ` when ${filter}`}`,
  });
  const like = allOf(equals('api', apiName(apiKey)), who, what);
  const errors = ERRORS_OF.get(apiKey)?.slice(0, SUGGESTED_ERRORS) ?? [];
  const login = isLoginApi(apiKey);
  return [
    ...(login
      ? [
          once('Refuse the login', 'refuse-login', who),
          once('Expire the session after 15 s', 'expire-session 15s', who),
        ]
      : []),
    ...errors.map((name) => once(`Answer with ${name}`, `error ${name}`, like)),
    ...(answered ? [once('Lose the reply', 'lose-reply', like)] : []),
    once('Disconnect', 'disconnect', like),
    once('Delay by 3 s', 'delay 3s', like),
    ...(login || apiKey === API.ApiVersions ? [] : [once('Throttle for 2 s', 'throttle 2s', like)]),
  ];
}
