package kaftap;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The bounded queue between the program's threads and the thread that writes to Kaftap. Adding never waits for Kaftap:
 * plaintext that does not fit is dropped and counted as a gap. A message is a 32-bit length, a kind and a payload.
 */
final class Outbox {
    static final byte EVENT = 1, SENT = 2, RECEIVED = 3, SKIPPED = 4;

    private static final int MAX_PLAINTEXT_IN_MESSAGE = 1 << 20;
    private static final int PLAINTEXT_HEADER_SIZE = 17;
    private static final int BLOCK_SIZE = 64 << 10;
    private static final double SAME_MOMENT_MS = 0.2;
    private static final int MAX_SPARE_BLOCKS = 32;
    /** The queue lives in the program's heap, so a small heap gets a smaller one. */
    private static final long LIMIT = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 8);
    /** The rest is kept for events. */
    private static final long PLAINTEXT_LIMIT = LIMIT - LIMIT / 8;

    /** Kaftap has said that it needs only their length. */
    volatile boolean skipsFetchedRecords;

    private final double clockOffset = System.currentTimeMillis() - System.nanoTime() / 1e6;
    private final ArrayDeque<ByteBuffer> blocks = new ArrayDeque<>();
    private final ArrayDeque<ByteBuffer> spareBlocks = new ArrayDeque<>();
    private final ByteBuffer header = ByteBuffer.allocate(PLAINTEXT_HEADER_SIZE);
    /** For each connection that is losing plaintext, how many bytes of the client's and of the broker's. */
    private final Map<Integer, long[]> gaps = new LinkedHashMap<>();
    /** Where `header` is in the queue, while its message is the last one and may still grow. */
    private ByteBuffer lastHeaderBlock;
    private int lastHeaderAt;
    private boolean finished;

    /** Milliseconds since 1970. */
    double now() {
        return clockOffset + System.nanoTime() / 1e6;
    }

    /** Returns false if the event was dropped. */
    synchronized boolean addEvent(int connection, Event event) {
        if (finished || queuedBytes() >= LIMIT) return false;
        long[] gap = gaps.remove(connection);
        if (gap != null) appendGap(connection, gap);
        appendEvent(event);
        return true;
    }

    /** Adds the bytes just before the buffer's position, or for SKIPPED their count, and leaves the buffer as it is. */
    synchronized void addPlaintext(byte kind, int connection, ByteBuffer buffer, int count) {
        if (finished) return;
        // A gap lasts until the queue has drained, so that a slow Kaftap gets a few long gaps and whole frames between.
        long[] gap = gaps.isEmpty() ? null : gaps.get(connection);
        if (gap != null || queuedBytes() + (kind == SKIPPED ? 0 : count) > PLAINTEXT_LIMIT) {
            if (gap == null) gaps.put(connection, gap = new long[2]);
            gap[kind == SENT ? 0 : 1] += count;
            return;
        }
        ByteBuffer bytes = buffer.duplicate();
        bytes.position(buffer.position() - count);
        for (int left = count; left > 0; left -= MAX_PLAINTEXT_IN_MESSAGE) {
            int size = Math.min(left, MAX_PLAINTEXT_IN_MESSAGE);
            if (kind == SKIPPED) {
                appendHeader(kind, connection, 4);
                append(ByteBuffer.allocate(4).putInt(0, size), 4);
            } else {
                if (!extendLast(kind, connection, size)) appendHeader(kind, connection, size);
                append(bytes, size);
            }
        }
    }

    /** Waits for a block, whose bytes end at its position, and takes back the one before. Returns null at the end. */
    synchronized ByteBuffer take(ByteBuffer written) throws InterruptedException {
        if (written != null && spareBlocks.size() < MAX_SPARE_BLOCKS) spareBlocks.add(written);
        if (blocks.size() <= 1) {
            for (Map.Entry<Integer, long[]> gap : gaps.entrySet()) appendGap(gap.getKey(), gap.getValue());
            gaps.clear();
        }
        while (blocks.isEmpty() && !finished) wait();
        lastHeaderBlock = null;
        return blocks.poll();
    }

    /** Takes nothing more; what is queued can still be sent. */
    synchronized void finish() {
        finished = true;
        notifyAll();
    }

    synchronized void discard() {
        finish();
        blocks.clear();
        spareBlocks.clear();
        gaps.clear();
    }

    static byte[] frame(Event event) {
        byte[] json = event.toBytes();
        return ByteBuffer.allocate(5 + json.length).putInt(1 + json.length).put(EVENT).put(json).array();
    }

    private void appendHeader(byte kind, int connection, int size) {
        header.clear();
        header.putInt(PLAINTEXT_HEADER_SIZE - 4 + size).put(kind).putInt(connection).putDouble(now()).flip();
        append(header, PLAINTEXT_HEADER_SIZE);
        lastHeaderAt = blocks.getLast().position() - PLAINTEXT_HEADER_SIZE;
        lastHeaderBlock = lastHeaderAt < 0 ? null : blocks.getLast();
    }

    /** Kafka writes and reads a frame in several parts. Each message costs Kaftap time, so they share one. */
    private boolean extendLast(byte kind, int connection, int size) {
        if (lastHeaderBlock == null || header.get(4) != kind || header.getInt(5) != connection) return false;
        int length = lastHeaderBlock.getInt(lastHeaderAt) + size;
        if (length > MAX_PLAINTEXT_IN_MESSAGE || now() - header.getDouble(9) > SAME_MOMENT_MS) return false;
        lastHeaderBlock.putInt(lastHeaderAt, length);
        return true;
    }

    private long queuedBytes() {
        return (long) blocks.size() * BLOCK_SIZE;
    }

    private void appendGap(int connection, long[] gap) {
        appendEvent(new Event("gap", connection, now()).with("clientBytes", gap[0]).with("brokerBytes", gap[1]));
    }

    private void appendEvent(Event event) {
        byte[] message = frame(event);
        lastHeaderBlock = null;
        append(ByteBuffer.wrap(message), message.length);
    }

    private void append(ByteBuffer source, int count) {
        if (blocks.isEmpty()) notifyAll();
        for (int left = count; left > 0; ) {
            ByteBuffer block = blocks.peekLast();
            if (block == null || !block.hasRemaining()) {
                block = spareBlocks.isEmpty() ? ByteBuffer.allocate(BLOCK_SIZE) : spareBlocks.remove();
                block.clear();
                blocks.add(block);
            }
            int size = Math.min(left, block.remaining());
            source.get(block.array(), block.position(), size);
            block.position(block.position() + size);
            left -= size;
        }
    }
}
