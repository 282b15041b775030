const SLOTS = 4096;

/**
 * What was last worked out for each connection, found several times quicker than in a `Map`. Connections whose ids end
 * in the same bits share a place, so the caller checks that what it gets is that of its own.
 */
export class ConnectionCache<Value> {
  private readonly slots = new Array<Value | undefined>(SLOTS);

  get(connection: number): Value | undefined {
    return this.slots[connection & (SLOTS - 1)];
  }

  set(connection: number, value: Value): Value {
    this.slots[connection & (SLOTS - 1)] = value;
    return value;
  }

  delete(connection: number): void {
    this.slots[connection & (SLOTS - 1)] = undefined;
  }
}
