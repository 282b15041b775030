// Offsets that are committed inside a transaction count only once it commits. Its EndTxn goes to another
// coordinator and names no group, so the offsets wait here, as the ids of their frames.
import { MAX_OPEN_TRANSACTIONS, MAX_TRANSACTION_COMMITS } from '../../limits.ts';
import { asText, type Struct } from '../../protocol/value.ts';
import { remember } from '../producers/episodes.ts';

interface Transaction {
  /** The producer id and epoch. A timeout or a new producer aborts the transaction, and changes them. */
  producer: string;
  /** The ids of its TxnOffsetCommit responses. */
  commits: number[];
}

const producerOf = ({ ProducerId, ProducerEpoch }: Struct): string => `${ProducerId} ${ProducerEpoch}`;

export class OpenTransactions {
  /** By transactional id. */
  private readonly open = new Map<string | undefined, Transaction>();

  get isEmpty(): boolean {
    return this.open.size === 0;
  }

  /** For a TxnOffsetCommit `request`. */
  addCommit(request: Struct, responseId: number): void {
    const commits = [...this.take(request), responseId].slice(-MAX_TRANSACTION_COMMITS);
    const transaction = { producer: producerOf(request), commits };
    remember(this.open, asText(request.TransactionalId), transaction, MAX_OPEN_TRANSACTIONS);
  }

  /** Forgets the transaction that a request belongs to, and returns its commits. */
  take(request: Struct): number[] {
    const id = asText(request.TransactionalId);
    const known = this.open.get(id);
    this.open.delete(id);
    return known?.producer === producerOf(request) ? known.commits : [];
  }
}
