import { awsMskIam } from './aws-msk-iam.ts';
import { gssapi } from './gssapi.ts';
import type { Mechanism } from './mechanism.ts';
import { oauthbearer } from './oauthbearer.ts';
import { plain } from './plain.ts';
import { scram } from './scram.ts';

const MECHANISMS: readonly Mechanism[] = [plain, scram, oauthbearer, awsMskIam, gssapi];

export function findMechanism(name: string): Mechanism | undefined {
  return MECHANISMS.find((mechanism) => mechanism.name.test(name));
}
