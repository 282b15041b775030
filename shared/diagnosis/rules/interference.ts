// The ways in which Kaftap's own presence can break a client.

import { hostOf, isLoopback } from '../../address.ts';
import { listed } from '../../format.ts';
import { kaftapOption, kaftapSwitches, phrase, withFlags } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { TopicNames } from '../../protocol/subjects.ts';
import { CAP_REASON } from '../../rewrite/versions.ts';
import { brokerOf, type ConnectionHistory, credentialOf } from '../history.ts';
import { isError, type RuleFinding, type RuleId } from '../rule.ts';
import { frameIds, plain, requestName } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';

type Draft = Omit<RuleFinding, 'rule' | 'frames'> & { frames?: number[] };

function signedOtherHost(
  history: ConnectionHistory,
  renamed: boolean,
  findings: readonly RuleFinding[],
): Draft | undefined {
  const login = history.logins.at(-1);
  const failed = findings.find(({ rule }) => /^(kerberos-|msk-wrong-host)/.test(rule));
  const signed = credentialOf(login)?.facts.host?.toLowerCase();
  if (!login || !failed || !renamed || signed === hostOf(brokerOf(history)).toLowerCase()) return undefined;
  return {
    certainty: signed ? 'likely' : 'possible',
    summary: `${plain(login.mechanism)} names the host that the client dials, and through Kaftap that is not the broker's.`,
    evidence: `The broker is ${plain(hostOf(brokerOf(history)))}${signed ? `, and the client named ${plain(signed)}` : ''}.`,
    fix: phrase`Run Kaftap with ${kaftapOption('keepHosts', true)}, and point the brokers' names at it in the hosts file.`,
    frames: failed.frames,
  };
}

function tlsInTheWay(history: ConnectionHistory, has: (rule: RuleId) => boolean): Draft | undefined {
  const failure = history.tls.find(({ step }) => step === 'failed' || step === 'alert');
  if (failure?.leg === 'client' && failure.cause === 'not-tls' && failure.from === 'kaftap') {
    return {
      certainty: 'certain',
      summary: "The client speaks TLS, but Kaftap's listener is plaintext.",
      evidence: withFlags(
        phrase`${kaftapOption('tls')} adds TLS towards the broker only, and the client sent a ClientHello.`,
      ),
      fix: phrase`Add ${kaftapOption('listenTls', true)}, or give the client a plaintext security protocol while it goes through Kaftap.`,
    };
  }
  const terminated = history.tls.some(({ leg }) => leg === 'client');
  if (
    has('tls-client-certificate') &&
    failure?.leg === 'broker' &&
    terminated &&
    !failure.clientCertificate
  ) {
    return {
      certainty: 'likely',
      summary: "Kaftap ends the client's TLS, so the client's certificate cannot reach the broker.",
      evidence: 'The broker demands a certificate, and Kaftap was given none of its own.',
      fix: phrase`Give Kaftap the client's certificate with ${kaftapOption('cert')} and ${kaftapOption('key')}.`,
    };
  }
  return undefined;
}

function checkedKaftapsName(history: ConnectionHistory, findings: readonly RuleFinding[]): Draft | undefined {
  const relayed = history.tls.filter(({ leg }) => leg === 'relayed');
  const broker = hostOf(brokerOf(history)).toLowerCase();
  if (relayed.length === 0 || relayed.some(({ serverName }) => serverName?.toLowerCase() === broker))
    return undefined;
  // TLS 1.3 hides the certificate and most alerts, so there a wrong name reads as a CA that is not trusted.
  const hidden = !relayed.some(({ chain, alert }) => chain?.length || alert !== undefined);
  const refusal = findings.find(
    ({ rule }) => rule === 'tls-name-mismatch' || (hidden && rule === 'tls-untrusted-chain'),
  );
  if (!refusal) return undefined;
  return {
    certainty: refusal.certainty === 'possible' ? 'possible' : 'likely',
    summary: "The client checks the broker's certificate against Kaftap's name.",
    evidence:
      "Kaftap only relays this TLS session, so the client gets the broker's own certificate after dialling Kaftap.",
    fix: phrase`Let Kaftap end TLS with ${kaftapSwitches('tls', 'listenTls')}, or use ${kaftapOption('keepHosts', true)}.`,
  };
}

function cappedOut(history: ConnectionHistory, captureFacts: CaptureFacts): Draft | undefined {
  const { versions } = history;
  const capped = versions?.changes.filter(({ reason }) => reason === CAP_REASON) ?? [];
  if (!versions || capped.length === 0) return undefined;
  const dropped = capped.filter(({ to, api }) => to === null && api !== 'SaslAuthenticate');
  const wentNoFurther =
    history.served === 0 &&
    history.unanswered.length === 0 &&
    history.logins.every(({ accepted }) => accepted);
  const readAndLeft = history.close?.by === 'client' && history.close.time >= versions.time;
  const stuck = readAndLeft && wentNoFurther && !captureFacts.wasSpare(history);
  if (!stuck && dropped.length === 0) return undefined;
  const apis = (dropped.length > 0 ? dropped : capped).map(({ api }) => plain(api));
  return {
    severity: stuck ? 'error' : 'warning',
    certainty: dropped.length > 0 && stuck ? 'likely' : 'possible',
    summary: `A cap may have left no version of ${listed([...new Set(apis)])} that both client and broker know.`,
    evidence: stuck
      ? 'The client read the narrowed ranges and closed without sending an ordinary request.'
      : "The cap and the broker's range do not overlap, so the client is told that the broker lacks that API.",
    fix: phrase`Widen or remove that ${kaftapOption('caps')}.`,
    frames: frameIds(versions),
  };
}

function cappedTopicIds({ versions, withoutTopicId }: ConnectionHistory): Draft | undefined {
  const cap = versions?.changes.find(
    ({ api, field, reason }) => reason === CAP_REASON && api === 'Metadata' && field === 'MaxVersion',
  );
  if (!withoutTopicId || !cap || TopicNames.teaches(API.Metadata, Number(cap.to))) return undefined;
  return {
    certainty: 'certain',
    summary: 'The cap on Metadata hides the topic ids that the client needs in order to produce.',
    evidence: `Metadata v${cap.to} carries no ids, and ${requestName(withoutTopicId)} names a topic by its id alone. The client sent zeros, and the broker answered with UNKNOWN_TOPIC_ID.`,
    fix: phrase`Add ${kaftapOption('caps', 'Produce=0..12')}, or let Metadata reach v10.`,
    frames: frameIds(versions, withoutTopicId),
  };
}

function bypassed(history: ConnectionHistory, captureFacts: CaptureFacts): Draft | undefined {
  const unlistenedBroker = captureFacts.unlistenedBroker(history);
  if (!unlistenedBroker || history.served === 0) return undefined;
  return {
    severity: 'warning',
    certainty: 'likely',
    summary: 'A broker has no listener in Kaftap, so the client dials it directly, unrecorded.',
    evidence: plain(unlistenedBroker),
    fix: phrase`Give ${kaftapOption('brokerPorts')} a free port for each broker, up to the limit.`,
  };
}

/** `findings` are the other rules' on the same connection. */
export function interference(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
  findings: readonly RuleFinding[],
): RuleFinding[] {
  const setup = captureFacts.proxyOf(history);
  if (!setup) return [];
  const [own, broker] = [setup.options.advertiseHost || hostOf(setup.listen), hostOf(brokerOf(history))];
  const renamed = !setup.options.keepHosts && own !== broker && !(isLoopback(own) && isLoopback(broker));
  const drafts = [
    signedOtherHost(history, renamed, findings),
    tlsInTheWay(history, (rule) => findings.some((finding) => finding.rule === rule)),
    renamed ? checkedKaftapsName(history, findings) : undefined,
    findings.some(isError) ? undefined : cappedOut(history, captureFacts),
    cappedTopicIds(history),
    bypassed(history, captureFacts),
  ];
  return drafts.flatMap((draft) =>
    draft ? { rule: 'proxy-interference' as const, frames: [], ...draft } : [],
  );
}
