// Whether there is a Kafka broker at the other end at all.

import { hostOf, isLoopback } from '../../address.ts';
import { formatDuration, listed } from '../../format.ts';
import { brokerSetting, kaftapOption, phrase, phrases, type Text } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory, relayedSteps, type SentFrame } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, plain, requestName, sentences } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { MOVED_ON_MS, type Outage } from './outages.ts';
import { SILENCE_MS } from './refusal.ts';

/** Just under the two seconds after which kafka-python gives up its version probe. */
const GAVE_UP_MS = 1900;

/** Where the user changes the broker's address. */
function addressSetting(history: ConnectionHistory, captureFacts: CaptureFacts): Text {
  return captureFacts.hasProxyOptions(history)
    ? phrase`Kaftap's ${kaftapOption('target')}`
    : settingOf(history, 'bootstrap');
}

function dialAdvice(code: string, host: string): string {
  if (/ENOTFOUND|EAI_|ENODATA/.test(code)) return `The name ${plain(host)} does not resolve on this machine.`;
  if (code === 'LOOP') return "That address leads back to Kaftap's own listener.";
  if (/EMFILE|ENFILE/.test(code)) return 'Kaftap itself has run out of file descriptors: raise `ulimit -n`.';
  if (code !== 'ECONNREFUSED')
    return 'A firewall, a security group or a missing VPN or route looks like this.';
  return `Nothing listens on that port${host === 'localhost' ? '; `localhost` may mean `::1` to one side and `127.0.0.1` to the other' : ''}.`;
}

/** Whether a dial failed as dials do in a rolling restart, while other brokers carried on. */
function isRestart(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
  outage: Outage,
  time: number,
): boolean {
  const addressIsRight = outage.answeredBefore || outage.answeredAfter;
  if (history.connected) return addressIsRight;
  if (!captureFacts.clusterServedPast(history, time)) return false;
  const movedOn = outage.lastFailure - outage.firstFailure < MOVED_ON_MS;
  const nodeId = history.opened?.nodeId ?? null;
  const delisted =
    nodeId !== null && captureFacts.clusters.clusterOf(history).wasDelisted.get(nodeId) === true;
  return addressIsRight ? movedOn || delisted : movedOn && delisted;
}

export function unreachable(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding[] {
  const { dialFailures, opened, connected, close } = history;
  const nodeId = opened?.nodeId ?? null;
  const proxied = captureFacts.proxyOf(history) !== undefined;
  // The proxy may still be trying its next target.
  if (proxied && !connected && !close && nodeId === null) return [];
  return dialFailures.flatMap(({ broker, dialled, code, message, time }): RuleFinding | [] => {
    // Kaftap's own lack of descriptors says nothing of the broker.
    const outage = /EMFILE|ENFILE/.test(code) ? undefined : captureFacts.outages.at(dialled, time);
    if (outage && isRestart(history, captureFacts, outage, time)) return [];
    const host = hostOf(broker);
    const failure = `${proxied ? "Kaftap's" : "The client's"} dial to ${plain(dialled)} failed: ${plain(message)} (${plain(code)}).`;
    const common = { certainty: 'certain' as const, frames: [] };
    if (outage?.answeredBefore || outage?.answeredAfter) {
      return {
        ...common,
        rule: 'broker-unreachable',
        severity: outage.answeredAfter ? 'warning' : 'error',
        resolved: outage.answeredAfter,
        summary: `The broker at ${plain(broker)} cannot be reached.`,
        evidence: sentences(
          failure,
          `It answered ${outage.answeredAfter ? 'later' : 'earlier'}, so the address is right.`,
        ),
        fix: 'Check whether the broker was stopped, crashed or was still starting, and the network on the way to it.',
      };
    }
    const routes = captureFacts.hasProxyOptions(history)
      ? (captureFacts.proxyOf(history)?.options.routes ?? [])
      : [];
    if (routes.length > 0 && dialled !== broker) {
      return {
        ...common,
        rule: 'broker-unreachable',
        severity: connected ? 'warning' : 'error',
        summary: `Kaftap's route for ${plain(broker)} leads to ${plain(dialled)}, which cannot be reached.`,
        evidence: sentences(failure, dialAdvice(code, hostOf(dialled))),
        fix: phrase`Correct the right side of ${kaftapOption('routes', `${plain(broker)}=${plain(dialled)}`)}, or start the broker or port forward that should be there.`,
      };
    }
    if (nodeId === null) {
      const movedOn = !proxied && opened?.process && outage?.movedOn.has(opened.process.pid);
      return {
        ...common,
        rule: 'broker-unreachable',
        severity: connected || movedOn ? 'warning' : 'error',
        summary: `The broker at ${plain(broker)} cannot be reached.`,
        evidence: sentences(
          failure,
          dialAdvice(code, host),
          connected && 'Another target answered.',
          movedOn && 'The same process then worked through another bootstrap address.',
        ),
        fix: phrase`Check the host and port in ${addressSetting(history, captureFacts)}, and that the broker is running.`,
      };
    }
    return {
      ...common,
      rule: 'advertised-address-unreachable',
      summary: `The bootstrap address works, but broker ${nodeId} advertises ${plain(broker)}, which cannot be reached.`,
      evidence: sentences(
        failure,
        dialAdvice(code, host),
        'A client dials what the brokers advertise, not its bootstrap address.',
        (isLoopback(host) || !host.includes('.')) && 'This is typical of a broker in Docker or Kubernetes.',
      ),
      fix:
        routes.length > 0
          ? phrase`None of Kaftap's routes (${listed(routes.map((route) => plain(route)))}) is for that address. Correct the left side of the one that was meant, or add one: ${kaftapOption('routes', `${plain(broker)}=HOST:PORT`)}.`
          : phrases(
              phrase`If the broker is up, set its ${brokerSetting('advertised.listeners')} to an address that clients can reach.`,
              captureFacts.hasProxyOptions(history) &&
                phrase`To go on without that, give Kaftap ${kaftapOption('routes', `${plain(broker)}=HOST:PORT`)}.`,
            ),
    };
  });
}

export function notABroker(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding | undefined {
  const { foreign, versions } = history;
  const broker = plain(brokerOf(history));
  const fix = phrase`Point ${addressSetting(history, captureFacts)} at a port from the brokers' ${brokerSetting('listeners')}, often 9092.`;
  if (foreign?.from === 'broker' && history.responses === 0 && !history.gap && history.opening.length > 0) {
    const http = foreign.protocol === 'http';
    return {
      rule: 'not-a-broker',
      certainty: http ? 'certain' : 'likely',
      summary: `${broker} is ${http ? 'an HTTP server, ' : ''}not a Kafka broker.`,
      evidence: http
        ? 'It answered with HTTP, as a schema registry, a REST proxy, a web console or an ingress would.'
        : 'Its first bytes are not a Kafka response.',
      fix,
      frames: frameIds(history.opening[0], foreign),
    };
  }
  if (!versions || versions.offered.size === 0 || versions.offered.has(API.Metadata)) return undefined;
  return {
    rule: 'not-a-broker',
    certainty: 'likely',
    summary: `${broker} is a KRaft controller, not a broker.`,
    evidence: 'Its ApiVersions list lacks Metadata, which every broker serves.',
    fix: phrase`${fix} Only admin tools may use a controller, through \`bootstrap.controllers\`.`,
    frames: frameIds(versions),
  };
}

/** Whether a broker answers this request at once. A Fetch or a JoinGroup may rightly wait for minutes. */
function isPrompt({ apiKey }: SentFrame, history: ConnectionHistory): boolean {
  if (apiKey === API.SaslHandshake || apiKey === API.SaslAuthenticate) return true;
  return history.served === 0 && (apiKey === API.ApiVersions || apiKey === API.Metadata);
}

export function noResponse(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding | undefined {
  const { close, tls, unanswered } = history;
  const relayed = relayedSteps(history);
  const answeredOtherwise = history.foreign || relayed.some(({ from }) => from === 'broker');
  if (history.gap || answeredOtherwise || (history.dialFailures.length > 0 && !history.connected))
    return undefined;
  const request = unanswered[0] && isPrompt(unanswered[0], history) ? unanswered[0] : undefined;
  const hello = tls.find(
    ({ leg, step }) =>
      step === 'client-hello' && (relayed.length > 0 || (leg === 'direct' && tls.length === 1)),
  );
  const timedOut = tls.some(({ leg, cause }) => leg === 'broker' && cause === 'timeout');
  const waited = (close?.time ?? captureFacts.now) - ((request ?? hello)?.time ?? Infinity);
  const gaveUp = close?.by === 'client' && waited >= GAVE_UP_MS;
  if (!timedOut && !gaveUp && waited < SILENCE_MS) return undefined;
  const token = request?.apiKey === API.SaslAuthenticate;
  const sent = request ? requestName(request) : 'the TLS ClientHello';
  const what = token ? 'the SASL token' : sent;
  return {
    rule: 'no-response',
    certainty: 'certain',
    summary: `${plain(brokerOf(history))} accepted the connection, but did not answer ${what}.`,
    evidence: gaveUp
      ? `The client gave up after ${formatDuration(waited)} with neither an answer nor a close. The silence is certain; its cause is not.`
      : `Neither an answer nor a close came within ${formatDuration(SILENCE_MS)}. The silence is certain; its cause is not.`,
    fix: token
      ? 'Check what the broker asks in order to verify a login: its key set URL, introspection endpoint, directory or callback handler.'
      : 'Check for a load balancer with no healthy back end, a firewall that drops packets, or a port that is not Kafka.',
    frames: frameIds(request),
  };
}

export function closedWithoutReply(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const [request] = history.unanswered;
  const opens = request?.apiKey === API.ApiVersions || request?.apiKey === API.SaslHandshake;
  const explained =
    history.foreign ||
    history.gap ||
    history.tls.some(
      ({ step }) => step !== 'established' && step !== 'client-hello' && step !== 'certificate',
    );
  if (!opens || explained || history.close?.by !== 'broker' || captureFacts.listenerAnswers(history))
    return undefined;
  if (history.close.time - request.time >= SILENCE_MS) return undefined;
  return {
    rule: 'closed-without-reply',
    certainty: 'possible',
    summary: `${plain(brokerOf(history))} closes every connection without answering anything.`,
    evidence: `It closed after ${requestName(request)}, which a Kafka broker answers before any login. A port forward or load balancer with nothing behind it, a TLS-only front, a connection limit and a broker that is still starting look alike.`,
    fix: 'Check that a broker is up behind that port, and whether the port expects TLS.',
    frames: frameIds(request),
  };
}
