// What a capture keeps of a record batch whose records it leaves out.
import * as z from 'zod/mini';

/** As text, since a JSON number cannot hold every value. */
const int64 = z.string().check(z.regex(/^-?\d{1,19}$/));

/** These shapes are part of the capture format. */
export const batchFacts = z.object({
  /** In bytes, header included. */
  size: z.number(),
  /** Records. A compressed message of the old formats counts as one. */
  count: z.number(),
  magic: z.number(),
  /** The codec, and the bits for transactional and control batches, as on the wire. */
  attributes: z.number(),
  offset: int64,
  lastOffsetDelta: z.optional(z.number()),
  firstTimestamp: z.optional(int64),
  maxTimestamp: z.optional(int64),
  producer: z.optional(z.object({ id: int64, epoch: z.number(), sequence: z.number() })),
  marker: z.optional(z.enum(['abort', 'commit'])),
  /** Equal within one capture for batches whose records are equal. A counter, so it cannot be cracked. */
  contentId: z.optional(z.number()),
  /** Set when this stands for so many batches: `size` and `count` are their sums, and the rest is the first one's. */
  folded: z.optional(z.number()),
});

export type BatchFacts = z.infer<typeof batchFacts>;
