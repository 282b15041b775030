// One signed request as flat JSON, answered on success with JSON that holds a request id.
import { fromUtf8 } from '../bytes.ts';
import { readSignature, type SignatureFact, scrubSignature, signatureFields } from './aws-signature.ts';
import { parseObject, parsePublicObject } from './json-object.ts';
import { type MechanismDefinition, unreadable } from './mechanism.ts';

type Step = 'signed-request';
type Fact = SignatureFact;

export const awsMskIam: MechanismDefinition<Step, Fact> = {
  name: /^AWS_MSK_IAM$/,
  read(token, { from }) {
    if (from === 'broker') {
      const reply = parsePublicObject(fromUtf8(token));
      if (!reply) return unreadable(token, 'unconfirmed');
      return { facts: { step: 'accepted', reply }, secrets: [], progress: 'accepted' };
    }
    const request = parseObject(fromUtf8(token));
    if (!request) return unreadable(token);
    const signature = readSignature((name) => {
      const value = request[name];
      return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
    });
    return {
      facts: { step: 'signed-request', ...signature, secretLength: token.length },
      secrets: [[0, token.length]],
      progress: 'continues',
    };
  },
  steps: {
    'signed-request': {
      title: 'Signed request',
      explanation: 'The client signs a request to connect with its AWS credentials.',
      next: 'a request id, for success',
      summary: ({ mechanism, host, region }) => `${mechanism}, signed for ${host} in ${region}`,
      secret: { name: 'Signed request', diff: { path: 'Signature', changes: 'each-login' } },
    },
  },
  fields: signatureFields,
  diff: { alwaysNew: /^(SignedAt|Reply\.request-id)$/, circumstantial: /^(Host|AccessKeyEnding)$/ },
  scrub: scrubSignature,
};
