// What a capture needs of a Schema Registry. `main/registry` has the client itself.
import type { SchemaId } from '../../shared/payloads/schema-id.ts';
import type { SchemaTexts } from '../../shared/schemas/compile.ts';

/** Its message never quotes the registry, which might echo the secret. */
export class RegistryError extends Error {
  /** `absent` and `schema` concern one schema. After `registry`, no other would come either. */
  readonly scope: 'absent' | 'schema' | 'registry';

  constructor(scope: RegistryError['scope'], message: string) {
    super(message);
    this.scope = scope;
  }
}

export interface RegistryClient {
  /** Its address, which holds no secret. */
  readonly name: string;
  /** Rejects with a `RegistryError`. */
  fetch(id: SchemaId): Promise<SchemaTexts>;
}
