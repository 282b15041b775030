import type { Diagnosis, Finding } from '../api/findings.ts';
import { counted, listed } from '../format.ts';
import { MAX_FINDINGS, MAX_LISTED_CONNECTIONS } from '../limits.ts';
import type { Case, Casebook } from './casebook.ts';
import { describeConnection } from './describe-connection.ts';
import { explainNoConnection } from './no-connection.ts';
import type { Overview } from './overview.ts';
import { type Claim, isError, titleOf } from './rule.ts';
import { clientName, isEncrypted, type Story } from './story.ts';
import { plain } from './words.ts';

export function findingOf(claim: Claim, story: Story): Finding {
  const client = clientName(story);
  return {
    key: JSON.stringify([claim.rule, client, claim.summary]),
    ...claim,
    severity: claim.severity ?? 'error',
    title: titleOf(claim),
    client,
    connections: [story.connection],
    connectionCount: 1,
  };
}

function foldFindings(cases: readonly Case[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const { story, claims, count, ids } of cases) {
    for (const claim of claims) {
      const fresh = findingOf(claim, story);
      const known = findings.get(fresh.key) ?? { ...fresh, connections: [], connectionCount: 0 };
      known.connections.push(...ids.slice(0, MAX_LISTED_CONNECTIONS - known.connections.length));
      known.connectionCount += count;
      findings.set(fresh.key, known);
    }
  }
  for (const finding of findings.values()) {
    const [first = 0, ...others] = finding.connections;
    finding.connections = [first, ...others.sort((one, other) => one - other)];
  }
  return [...findings.values()].sort((one, other) => Number(isError(other)) - Number(isError(one)));
}

/** The findings on these connections alone. Each is still judged against the whole capture. */
export function findingsOn(casebook: Casebook, stories: readonly Story[]): Finding[] {
  return foldFindings(
    stories.map((story) => ({ story, claims: casebook.claimsOf(story), count: 1, ids: [story.connection] })),
  );
}

const KINDS: [(story: Story) => boolean, (connections: string, logins: string) => string][] = [
  [
    ({ logins }) => logins.some(({ accepted }) => accepted),
    (them, logins) => `${them} logged in: ${logins}.`,
  ],
  [
    ({ logins }) => logins.length > 0,
    (them, logins) => `${them} began a login that the capture shows no end of: ${logins}.`,
  ],
  [
    isEncrypted,
    (them) =>
      `${them} carried only TLS ciphertext. To read a login, let Kaftap terminate TLS with \`--tls\`.`,
  ],
  [({ gap }) => gap, (them) => `${them} had traffic missing from the capture, and no login in the rest.`],
  [({ served }) => served > 0, (them) => `${them} had requests answered without a SASL login.`],
  [
    ({ responses }) => responses > 0,
    (them) => `${them} asked for API versions and went no further, as a client pinned to an old version may.`,
  ],
  [() => true, (them) => `${them} exchanged no Kafka request and response.`],
];

function describeSeen(cases: readonly Case[], overview: Overview): string[] {
  if (cases.length === 0) return explainNoConnection(overview);
  const sound = cases.filter(({ claims }) => !claims.some(isError));
  const kinds = sound.map(({ story }) => KINDS.find(([fits]) => fits(story)));
  return KINDS.flatMap((kind) => {
    const alike = sound.filter((_, at) => kinds[at] === kind);
    const count = alike.reduce((sum, entry) => sum + entry.count, 0);
    const logins = new Set(
      alike.map(({ story }) => plain(describeConnection(story)).replace(', legacy raw', ' (legacy raw)')),
    );
    return count > 0 ? kind[1](counted(count, 'connection'), listed([...logins])) : [];
  });
}

export function diagnose(casebook: Casebook): Diagnosis {
  const cases = casebook.cases();
  const findings = foldFindings(cases);
  const blindSpots = casebook.blindSpots.list();
  // What is missing may have held the clients.
  const seen = cases.length === 0 && blindSpots.length > 0 ? [] : describeSeen(cases, casebook.overview);
  const unlisted = findings.length - MAX_FINDINGS;
  if (unlisted > 0)
    seen.push(`${counted(unlisted, 'more finding')} past the limit of ${MAX_FINDINGS} went unlisted.`);
  if (casebook.forgotten > 0)
    seen.push(
      `${counted(casebook.forgotten, 'older connection')} gave way to newer ones and went uncounted.`,
    );
  return { findings: findings.slice(0, MAX_FINDINGS), seen, blindSpots };
}
