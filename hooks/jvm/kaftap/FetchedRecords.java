package kaftap;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * Finds the records in one connection's large Fetch responses. They are nearly all of a consumer's traffic, and no
 * finding reads them, so a Kaftap that keeps no capture asks only for their length. Any doubt leaves the bytes in.
 */
final class FetchedRecords {
    private static final int FETCH = 1;
    private static final int OLDEST_VERSION = 4, FIRST_FLEXIBLE = 12, FIRST_WITH_TOPIC_IDS = 13, NEWEST_VERSION = 18;
    /** LARGE_FRAME_BYTES in shared/limits.ts. Kaftap keeps a smaller frame whole. */
    private static final int LARGE_FRAME_SIZE = 128 << 10;
    private static final int NO_MORE = -1;

    /** Size, API key, version and correlation id. */
    private final ByteBuffer requestHead = ByteBuffer.allocate(12);
    private long requestLeft;
    /** Of the latest Fetch request. A consumer has one at a time on a connection. */
    private int version = -1, correlationId;

    /** The response's bytes since its start or its last records. A long list of aborted transactions does not fit. */
    private final ByteBuffer fields = ByteBuffer.allocate(512);
    private long position, size;
    private boolean following;
    /** -1 before the first partition. */
    private int topicsLeft;
    private int partitionsLeft, recordBytesLeft;

    /** Takes all that the client sends. */
    void sent(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            if (requestLeft > 0) {
                int count = (int) Math.min(requestLeft, bytes.remaining());
                bytes.position(bytes.position() + count);
                requestLeft -= count;
            } else if (!requestHead.put(bytes.get()).hasRemaining()) {
                // Only a raw SASL token is shorter than this head. Nothing after it is followed.
                requestLeft = requestHead.getInt(0) < 8 ? Long.MAX_VALUE : requestHead.getInt(0) - 8;
                if (requestHead.getShort(4) == FETCH) {
                    version = requestHead.getShort(6);
                    correlationId = requestHead.getInt(8);
                }
                requestHead.clear();
            }
        }
    }

    /** How many of the broker's next bytes are not such records or, as a negative number, are. It moves past them. */
    int received(ByteBuffer bytes, boolean wanted) {
        if (position == size) {
            position = 0;
            size = Long.MAX_VALUE;
            following = true;
            topicsLeft = NO_MORE;
            fields.clear();
        }
        boolean inRecords = recordBytesLeft > 0;
        int count = inRecords ? Math.min(recordBytesLeft, bytes.remaining()) : following ? follow(bytes, wanted) : 0;
        if (inRecords) recordBytesLeft -= count;
        else if (!following) count = (int) Math.min(size - position, bytes.remaining());
        position += count;
        bytes.position(bytes.position() + count);
        return inRecords ? -count : count;
    }

    /** Returns how many of the bytes come before the next records, unless it stops following this response. */
    private int follow(ByteBuffer bytes, boolean wanted) {
        int known = fields.position();
        int added = Math.min(fields.remaining(), bytes.remaining());
        bytes.duplicate().get(fields.array(), known, added);
        fields.position(known + added);
        ByteBuffer input = ByteBuffer.wrap(fields.array(), 0, known + added);
        try {
            int length = topicsLeft == NO_MORE ? firstRecords(input, wanted) : laterRecords(input);
            int count = input.position() - known;
            following = length != NO_MORE && position + count + length <= size;
            if (following) recordBytesLeft = length;
            fields.clear();
            return count;
        } catch (BufferUnderflowException incomplete) {
            following = fields.hasRemaining() && position + added < size;
            return added;
        }
    }

    private int firstRecords(ByteBuffer input, boolean wanted) {
        size = 4 + Integer.toUnsignedLong(input.getInt());
        boolean known = version >= OLDEST_VERSION && version <= NEWEST_VERSION;
        if (!wanted || !known || size <= LARGE_FRAME_SIZE || input.getInt() != correlationId) return NO_MORE;
        skipTags(input);
        skip(input, version >= 7 ? 10 : 4); // ThrottleTimeMs, ErrorCode and SessionId
        return nextRecords(input, count(input), 0);
    }

    private int laterRecords(ByteBuffer input) {
        skipTags(input);
        if (partitionsLeft == 0) skipTags(input);
        return nextRecords(input, topicsLeft, partitionsLeft);
    }

    /** Reads up to the next partition's records, and returns their length. It changes nothing if the input runs out. */
    private int nextRecords(ByteBuffer input, int topics, int partitions) {
        for (; partitions == 0; topics--) {
            if (topics == 0) return NO_MORE;
            skip(input, version >= FIRST_WITH_TOPIC_IDS ? 16 : version >= FIRST_FLEXIBLE ? count(input) : input.getShort());
            partitions = count(input);
            if (partitions == 0) skipTags(input);
        }
        skip(input, version >= 5 ? 30 : 22); // PartitionIndex, ErrorCode and the offsets
        for (int aborted = count(input); aborted > 0; aborted--) {
            skip(input, 16);
            skipTags(input);
        }
        if (version >= 11) skip(input, 4); // PreferredReadReplica
        int length = count(input);
        topicsLeft = topics;
        partitionsLeft = partitions - 1;
        return length;
    }

    /** Of an array or of bytes. Null counts as empty. */
    private int count(ByteBuffer input) {
        return Math.max(0, version >= FIRST_FLEXIBLE ? varint(input) - 1 : input.getInt());
    }

    private void skipTags(ByteBuffer input) {
        for (int tags = version >= FIRST_FLEXIBLE ? varint(input) : 0; tags > 0; tags--) {
            varint(input);
            skip(input, varint(input));
        }
    }

    private static int varint(ByteBuffer input) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = input.get();
            value |= (next & 0x7f) << shift;
            if (next >= 0) return value;
        }
    }

    private static void skip(ByteBuffer input, int count) {
        if (count < 0 || count > input.remaining()) throw new BufferUnderflowException();
        input.position(input.position() + count);
    }
}
