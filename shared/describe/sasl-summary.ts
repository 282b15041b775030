import type { SaslFacts } from '../capture/sasl-facts.ts';
import { counted, formatDuration } from '../format.ts';
import { asNumber, asText, type Struct } from '../protocol/value.ts';

export function servicePrincipal({ service, host, realm }: SaslFacts): string {
  return `${[service, host].filter(Boolean).join('/')}@${realm}`;
}

function tokenSummary(facts: SaslFacts): string {
  const { mechanism, user } = facts;
  switch (facts.step) {
    case 'credentials':
      return `${mechanism}, user ${user}`;
    case 'client-first':
      return `${mechanism} client-first, ${facts.tokenId ? 'delegation token' : 'user'} ${user}`;
    case 'server-first':
      return `server-first, ${counted(facts.iterations ?? 0, 'iteration')}`;
    case 'bearer-token':
      if (facts.tokenFormat === 'msk-iam') return `${mechanism}, MSK IAM token for ${facts.region}`;
      return facts.tokenFormat === 'jwt'
        ? `${mechanism}, JWT${user ? ` for ${user}` : ''}`
        : `${mechanism}, opaque token`;
    case 'signed-request':
      return `${mechanism}, signed for ${facts.host} in ${facts.region}`;
    case 'refusal':
      return `token refused${typeof facts.reply?.status === 'string' ? `: ${facts.reply.status}` : ''}`;
    case 'refusal-acknowledged':
      return 'refusal acknowledged';
    case 'ticket':
      return `${mechanism}, ticket for ${servicePrincipal(facts)}`;
    case 'layer-choice':
      return `layer choice${user ? `, user ${user}` : ''}`;
    case 'ticket-reply':
    case 'layer-offer':
      return facts.step.replace('-', ' ');
    case 'error':
      return 'refused';
    case 'unreadable':
      return `${mechanism} token, not decoded`;
    default:
      return facts.step;
  }
}

export function summariseSasl(facts: SaslFacts, body: Struct): string {
  const lifetime = asNumber(body.SessionLifetimeMs);
  const summary = (facts.step === 'error' && asText(body.ErrorMessage)) || tokenSummary(facts);
  return lifetime && lifetime > 0 ? `${summary}, valid for ${formatDuration(lifetime)}` : summary;
}
