// Amazon MSK and Azure Event Hubs. Their replies are known from their docs and from clients' source.

import { hostOf, isHostName } from '../../address.ts';
import type { SaslFacts } from '../../capture/sasl-facts.ts';
import { formatDuration } from '../../format.ts';
import { awsRegionOf, serviceAt } from '../../hosted-services.ts';
import { clientSetting, phrase } from '../../options/phrase.ts';
import { jsonText } from '../../sasl/json-object.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { plain, quoted, sentences } from '../words.ts';
import { atMostLikely, type Refusal } from './refusal.ts';

/** MSK starts an error with its request id in brackets. */
const MSK_MESSAGE = /\[[\da-f]{8}-[\da-f-]{27}\]/i;

function brokerHost(history: ConnectionHistory): string {
  return hostOf(brokerOf(history)).toLowerCase().replace(/\.$/, '');
}

export function eventHubsMismatch(refusal: Refusal, history: ConnectionHistory): RuleFinding | undefined {
  const host = brokerHost(history);
  if (serviceAt(host) !== 'Event Hubs') return undefined;
  const { facts } = refusal.credential;
  const common = {
    rule: 'event-hubs-mismatch',
    certainty: atMostLikely(refusal),
    frames: refusal.frames,
  } as const;
  if (facts.step === 'credentials' && facts.user !== '$ConnectionString') {
    return {
      ...common,
      summary: `Event Hubs wants the user name \`$ConnectionString\`, and the client sent ${quoted(facts.user)}.`,
      evidence: sentences(
        refusal.how,
        !facts.user && 'A shell expands that name to nothing unless it is in single quotes.',
      ),
      fix: phrase`Set ${settingOf(history, 'user')} to the literal \`$ConnectionString\`, and ${settingOf(history, 'password')} to the connection string.`,
    };
  }
  const audiences = [facts.claims?.aud].flat().map((audience) => jsonText(audience));
  const named = audiences.map((audience) => audience.toLowerCase().replace(/^\w+:\/\/|(:\d+)?\/*$/g, ''));
  if (!facts.claims || named.includes(host)) return undefined;
  return {
    ...common,
    summary: `The token's audience is ${quoted(audiences.join(', '))}, not the Event Hubs namespace.`,
    evidence: refusal.how,
    fix: phrase`Ask for the scope \`https://${plain(host)}/.default\` in ${settingOf(history, 'token')}.`,
  };
}

/** How long before `time` the signature ran out; negative while it is good, NaN if it does not say. */
function lapsed({ signedAt, expiresInSeconds }: SaslFacts, time: number): number {
  return time - (Date.parse(signedAt ?? '') + (expiresInSeconds ?? Number.NaN) * 1000);
}

type Draft = Pick<RuleFinding, 'rule' | 'summary' | 'fix'> & Partial<RuleFinding>;

function explainMsk(refusal: Refusal, history: ConnectionHistory): Draft {
  const { facts, time } = refusal.credential;
  const host = brokerHost(history);
  const region = awsRegionOf(host);
  // A packet capture has addresses in place of names.
  const checksHost = facts.step === 'signed-request' && isHostName(host);
  if (/too many connects/i.test(refusal.message)) {
    const backoff = familyOf(history).reconnectBackoff ?? "the client's wait between reconnections";
    return {
      rule: 'msk-connection-rate',
      summary: 'MSK is refusing new IAM connections, because they come too fast.',
      fix: phrase`Reuse clients instead of making one for each message, and raise ${clientSetting('reconnect.backoff.ms', backoff, '1000')} to 1000 ms or more.`,
    };
  }
  if (region && facts.region && facts.region !== region) {
    return {
      rule: 'msk-wrong-region',
      certainty: 'certain',
      summary: `The login is signed for ${plain(facts.region)}, but the broker is in ${region}.`,
      fix: `Give the signer the region \`${region}\`, in its own argument or in \`AWS_REGION\`.`,
    };
  }
  if (checksHost && facts.host && facts.host.toLowerCase() !== host) {
    return {
      rule: 'msk-wrong-host',
      certainty: 'certain',
      summary: `The login is signed for the host ${plain(facts.host)}, but the broker is ${plain(host)}.`,
      fix: 'Dial the broker by its own name: AWS_MSK_IAM signs the name that the client dials, so an alias or a tunnel breaks it.',
    };
  }
  if (/hostname verification failed/i.test(refusal.message)) {
    // A token is signed for its region's endpoint, and a signed request for the broker's own name.
    const byHost = facts.step === 'signed-request';
    return {
      rule: byHost ? 'msk-wrong-host' : 'msk-wrong-region',
      certainty: atMostLikely(refusal),
      summary: `MSK does not accept the ${byHost ? 'host' : 'region'} that the login is signed for.`,
      evidence: sentences(
        refusal.how,
        facts.host && `The login names the host ${plain(facts.host)}.`,
        facts.region && `Its region is ${plain(facts.region)}.`,
      ),
      fix: "Give the signer the cluster's own region, and dial the brokers by the names that `aws kafka get-bootstrap-brokers` prints, not by an alias or a tunnel.",
    };
  }
  const short = /session too short/i.test(refusal.message);
  const past = lapsed(facts, time);
  if (short || past > 0) {
    return {
      rule: 'msk-credentials-expiring',
      certainty: short ? refusal.certainty : atMostLikely(refusal),
      summary: short
        ? 'The AWS credentials expire too soon for MSK to open a session.'
        : 'The AWS signature had expired when the client sent it.',
      evidence: sentences(past > 0 && `It ran out ${formatDuration(past)} earlier.`, refusal.how),
      fix: 'Sign each login anew, refresh the AWS credentials well before they expire, and check the clock.',
    };
  }
  if (/invalid authentication payload/i.test(refusal.message)) {
    return {
      rule: 'msk-payload-invalid',
      certainty: atMostLikely(refusal),
      summary: 'MSK does not accept the form of what the signer made.',
      fix: 'Check the versions of the MSK IAM signer and of the AWS SDK beneath it. Upgrade both, or go back to the pair that last worked.',
    };
  }
  const ruledOut = [
    region && facts.region && 'the region',
    checksHost && facts.host && 'the host',
    past <= 0 && 'an expired signature',
  ].filter(Boolean);
  return {
    rule: 'msk-access-denied',
    certainty: /access denied/i.test(refusal.message) ? refusal.certainty : atMostLikely(refusal),
    summary: `MSK denied the IAM login${facts.accessKeyEnding ? ` with the access key ending in ${quoted(facts.accessKeyEnding)}` : ''}.`,
    evidence: sentences(
      refusal.how,
      ruledOut.length > 0 && `Ruled out: ${ruledOut.join(', ')}.`,
      'A policy, the wrong identity and a bad key look alike.',
    ),
    fix: "Check the identity with `aws sts get-caller-identity` where the client runs, and that its policy allows `kafka-cluster:Connect` on the cluster's ARN.",
  };
}

export function mskRefused(refusal: Refusal, history: ConnectionHistory): RuleFinding | undefined {
  const { facts } = refusal.credential;
  const isMsk = awsRegionOf(brokerHost(history)) !== undefined || MSK_MESSAGE.test(refusal.message);
  if (facts.step !== 'signed-request' && !(facts.tokenFormat === 'msk-iam' && isMsk)) return undefined;
  return {
    certainty: refusal.certainty,
    evidence: refusal.how,
    frames: refusal.frames,
    ...explainMsk(refusal, history),
  };
}
