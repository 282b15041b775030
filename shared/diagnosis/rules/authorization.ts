import { phrase } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory, credentialOf, type Denial, userOf } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { serviceOf } from '../surroundings.ts';
import { frameIds, quoted, quotedList, sentences, shellWord } from '../words.ts';
import { operationOf } from './acl-operations.ts';

function resourceOf({ code, topics, groups, transactions }: Denial): {
  kind: string;
  flag: string;
  names: string[];
} {
  if (code === ERROR.TOPIC_AUTHORIZATION_FAILED) return { kind: 'topic', flag: '--topic', names: topics };
  if (code === ERROR.GROUP_AUTHORIZATION_FAILED) return { kind: 'group', flag: '--group', names: groups };
  if (code === ERROR.CLUSTER_AUTHORIZATION_FAILED)
    return { kind: 'the cluster', flag: '--cluster', names: [] };
  return { kind: 'transactional id', flag: '--transactional-id', names: transactions };
}

/** Who the broker most likely takes the client for. A broker may map names, so this is only what was presented. */
function identityOf(history: ConnectionHistory): { who: string; principal: string } {
  const user = userOf(history);
  const { tokenId } = credentialOf(history.logins.at(-1))?.facts ?? {};
  if (tokenId !== undefined)
    return { who: `The owner of delegation token ${quoted(tokenId)}`, principal: 'User:TOKEN_OWNER' };
  if (serviceOf(history) === 'Confluent Cloud') {
    return history.logins.at(-1)?.mechanism === 'OAUTHBEARER'
      ? { who: "The token's identity pool", principal: 'User:IDENTITY_POOL_ID' }
      : {
          who: `The service account or user that owns ${user === undefined ? 'the API key' : `API key ${quoted(user)}`}`,
          principal: 'User:SERVICE_ACCOUNT_ID',
        };
  }
  if (user !== undefined) return { who: `User ${quoted(user)}`, principal: `User:${user}` };
  const certified = history.tls.some(({ leg, clientCertificate }) => leg === 'broker' && clientCertificate);
  if (certified && history.logins.length === 0)
    return { who: "The subject of Kaftap's client certificate", principal: 'User:SUBJECT' };
  if (history.logins.length > 0 || history.gap)
    return { who: "The client's principal", principal: 'User:NAME' };
  return { who: 'The anonymous user', principal: 'User:ANONYMOUS' };
}

const CONFLUENT_FLAGS: Record<string, string> = {
  '--group': '--consumer-group',
  '--cluster': '--cluster-scope',
};

/** Confluent's command takes one resource at a time. */
function confluentAclLine(principal: string, operation: string, denial: Denial): string {
  const { flag, names } = resourceOf(denial);
  const dashed = operation.replace(/\B[A-Z]/g, '-$&').toLowerCase();
  const grant = `confluent kafka acl create --allow --principal ${principal} --operations ${shellWord(dashed)} ${CONFLUENT_FLAGS[flag] ?? flag}`;
  if (flag === '--cluster') return grant;
  return (names.length > 0 ? names : ['NAME']).map((name) => `${grant} ${shellWord(name)}`).join('; ');
}

function aclLine(history: ConnectionHistory, operation: string, denial: Denial): string {
  if (serviceOf(history) === 'Confluent Cloud')
    return confluentAclLine(identityOf(history).principal, operation, denial);
  const { flag, names } = resourceOf(denial);
  const resources =
    flag === '--cluster' ? [flag] : (names.length > 0 ? names : ['NAME']).flatMap((name) => [flag, name]);
  const tool = `kafka-acls.sh --bootstrap-server ${shellWord(brokerOf(history))} --command-config admin.properties`;
  const grant = ['--allow-principal', identityOf(history).principal, '--operation', operation, ...resources];
  return `${tool} --add ${grant.map(shellWord).join(' ')}`;
}

/** FindCoordinator needs only Describe, but granting just that would get the client's next request denied. */
function nextOperation({ apiKey, code }: Denial): string | undefined {
  if (apiKey !== API.FindCoordinator) return undefined;
  if (code === ERROR.GROUP_AUTHORIZATION_FAILED) return 'Read';
  return code === ERROR.TRANSACTIONAL_ID_AUTHORIZATION_FAILED ? 'Write' : undefined;
}

/** The fix where something other than Kafka's ACLs decides. */
function fixWithoutAcls(history: ConnectionHistory, idempotent: boolean): string | undefined {
  if (serviceOf(history) === 'Event Hubs')
    return 'Event Hubs has no Kafka ACLs. Give the shared access policy the Send or Listen right, or the identity the role Azure Event Hubs Data Sender or Data Receiver.';
  const { facts } = credentialOf(history.logins.at(-1)) ?? {};
  if (facts?.step !== 'signed-request' && facts?.tokenFormat !== 'msk-iam') return undefined;
  const action = idempotent
    ? "`kafka-cluster:WriteDataIdempotently` on the cluster's ARN, and `kafka-cluster:WriteData` on the topic's,"
    : 'the matching `kafka-cluster:` action on that resource';
  return `Allow ${action} in the identity's IAM policy. Kafka ACLs do not apply to IAM logins.`;
}

function explain(history: ConnectionHistory, denial: Denial): RuleFinding {
  const { who } = identityOf(history);
  const { kind, names } = resourceOf(denial);
  const operation = operationOf(denial);
  const evidence = `The broker answered ${apiName(denial.apiKey)} with ${errorName(denial.code)}.`;
  const common = { certainty: 'certain' as const, frames: frameIds({ id: denial.request }, denial) };
  const idempotent = denial.apiKey === API.InitProducerId && denial.transactions.length === 0;
  if (idempotent && denial.code === ERROR.CLUSTER_AUTHORIZATION_FAILED) {
    const rule = 'idempotent-write-denied';
    const summary = `${who} may not start an idempotent producer.`;
    const fix = fixWithoutAcls(history, true);
    if (fix) return { ...common, rule, summary, evidence, fix };
    return {
      ...common,
      rule,
      summary,
      evidence: `${evidence} That takes Write on any one topic or, before Kafka 2.8, IdempotentWrite on the cluster.`,
      fix: phrase`Allow Write on the topic. For an older broker, set ${settingOf(history, 'noIdempotence')}, or allow IdempotentWrite:`,
      command: aclLine(history, 'IdempotentWrite', denial),
    };
  }
  const resource = names.length > 0 ? `${kind} ${quotedList(names)}` : kind.replace(/^(?!the )/, 'a ');
  const otherFix = fixWithoutAcls(history, false);
  const next = operation === 'Describe' ? nextOperation(denial) : undefined;
  return {
    ...common,
    rule: 'acl-denied',
    summary: `${who} is not allowed to ${operation} ${resource}.`,
    evidence: sentences(
      evidence,
      history.logins.length > 0 && 'The login itself was accepted.',
      denial.apiKey === API.Metadata &&
        'A missing topic draws the same error if the client asks to create it and lacks Create.',
    ),
    fix:
      otherFix ??
      sentences(
        denial.apiKey === API.Metadata &&
          operation === 'Describe' &&
          'The wire does not yet tell what the client wants with the topic. Change Describe to Read for a consumer, or to Write for a producer: either includes it.',
        next &&
          `Using it takes ${next}, which includes Describe. A tool that only inspects it needs Describe alone.`,
        'Have an administrator add the ACL:',
      ),
    command: otherFix ? undefined : aclLine(history, next ?? operation, denial),
  };
}

export function denied(history: ConnectionHistory): RuleFinding[] {
  const findings = history.denials.map((denial) => explain(history, denial));
  return findings.filter(
    (finding, at) => findings.findIndex(({ summary }) => summary === finding.summary) === at,
  );
}
