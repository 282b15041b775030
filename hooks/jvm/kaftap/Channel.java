package kaftap;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The connection to Kaftap. While it lasts the classes are rewritten and observed; when it ends they are restored.
 *
 * <p>Under -javaagent it dials only once the program uses Kafka, or else at exit. A JVM reads settings such as
 * java.net.preferIPv4Stack when it first uses the network, and many programs set those in their main method.
 */
final class Channel {
    private static final int CONNECT_TIMEOUT_MS = 5000;
    private static final int EXIT_TIMEOUT_MS = 2000;
    /** Pausing after a short write gathers many small messages into the next, and so wakes Kaftap less often. */
    private static final int GATHER_MS = 50;
    private static final int MAX_WELCOME_SIZE = 4096;

    private static volatile Channel current;
    private static boolean exitTaskAdded;

    private final ChannelFile kaftap;
    private final Instrumentation instrumentation;
    private final Transformer transformer = new Transformer();
    private final Outbox outbox = new Outbox();
    private final CountDownLatch disconnected = new CountDownLatch(1);
    // Made here and not on the program's threads, whose class loader and thread-locals they would keep alive.
    private final Thread reader = daemon("kaftap-reader", new Runnable() {
        @Override
        public void run() {
            readUntilClosed();
        }
    });
    private final Thread writer = daemon("kaftap-writer", new Runnable() {
        @Override
        public void run() {
            writeUntilFinished();
        }
    });
    private boolean dialed;
    private volatile boolean used;
    private volatile boolean exiting;
    private volatile Socket socket;

    private Channel(ChannelFile kaftap, Instrumentation instrumentation) {
        this.kaftap = kaftap;
        this.instrumentation = instrumentation;
    }

    /** Does nothing while another channel is open, so loading the agent twice is harmless. */
    static void open(ChannelFile kaftap, Instrumentation instrumentation, boolean attached)
            throws ReflectiveOperationException, InterruptedException {
        Channel previous = current;
        if (previous != null && attached) {
            // Its Kaftap may have gone a moment ago, or before it ever dialed.
            previous.dial();
            previous.reader.join(EXIT_TIMEOUT_MS);
        }
        if (current != null) return;
        if (!exitTaskAdded) {
            KaftapCalls.runLastAtExit(new Runnable() {
                @Override
                public void run() {
                    Channel channel = current;
                    if (channel != null) channel.flushAtExit();
                }
            });
            exitTaskAdded = true;
        }
        Channel channel = new Channel(kaftap, instrumentation);
        // A transformer must not be the first to load the classes that it needs.
        Class.forName(CallRewriter.class.getName());
        Class.forName("java.io.DataOutputStream");
        instrumentation.addTransformer(channel.transformer, true);
        current = channel;
        // Observing starts only when every class is rewritten, or a connection could be seen in part.
        Transformer.retransformLoaded(instrumentation);
        KaftapCalls.observer = new Connections(channel, channel.outbox);
        if (attached) channel.dial();
    }

    /** The program has opened a Kafka connection. */
    void use() {
        used = true;
        dial();
    }

    private synchronized void dial() {
        if (!dialed) reader.start();
        dialed = true;
    }

    private void readUntilClosed() {
        try (Socket opened = new Socket(Proxy.NO_PROXY)) {
            socket = opened;
            opened.connect(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), kaftap.port), CONNECT_TIMEOUT_MS);
            opened.setTcpNoDelay(true);
            opened.getOutputStream().write(Outbox.frame(ThisProcess.hello(kaftap.hookToken)));
            // If the JVM exits before Kaftap's welcome, this shows that traffic is missing.
            if (used) opened.getOutputStream().write(Outbox.frame(new Event("queued")));
            DataInputStream input = new DataInputStream(opened.getInputStream());
            if (isWelcome(input)) {
                writer.start();
                // Kaftap says nothing more, so this returns when either end closes.
                input.read();
            }
        } catch (Throwable ended) {
            // Kaftap is gone, or was never there.
        }
        disconnected.countDown();
        detach();
    }

    private boolean isWelcome(DataInputStream input) throws IOException {
        int size = input.readInt();
        if (size < 1 || size > MAX_WELCOME_SIZE) return false;
        byte[] message = new byte[size];
        input.readFully(message);
        String welcome = new String(message, StandardCharsets.UTF_8);
        outbox.skipsFetchedRecords = welcome.contains("\"skipFetchedRecords\":true");
        return welcome.contains('"' + kaftap.kaftapToken + '"');
    }

    private void writeUntilFinished() {
        try (Socket opened = socket) {
            OutputStream output = opened.getOutputStream();
            for (ByteBuffer block = outbox.take(null); block != null; block = outbox.take(block)) {
                output.write(block.array(), 0, block.position());
                if (block.hasRemaining() && !exiting) Thread.sleep(GATHER_MS);
            }
        } catch (Throwable ended) {
            // Closing the socket wakes the reader, which detaches.
        }
    }

    private void detach() {
        try {
            KaftapCalls.observer = null;
            outbox.discard();
            if (exiting) return;
            instrumentation.removeTransformer(transformer);
            Transformer.retransformLoaded(instrumentation);
        } catch (Throwable fault) {
            // Without an observer, rewritten classes behave as the originals do.
        } finally {
            current = null;
        }
    }

    private void flushAtExit() {
        // A program may call System.exit on an interrupted thread, which could not wait.
        Thread.interrupted();
        try {
            exiting = true;
            outbox.finish();
            dial();
            // The JVM's exit would wait a further 300 ms for a thread that is still blocked on the socket.
            if (!disconnected.await(EXIT_TIMEOUT_MS, TimeUnit.MILLISECONDS) && socket != null) socket.close();
        } catch (Throwable fault) {
            // The JVM exits all the same.
        }
    }

    /** In the root group, where the program does not count it or wait for it as one of its own. */
    private static Thread daemon(String name, Runnable task) {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) root = root.getParent();
        Thread thread = new Thread(root, task, name);
        thread.setDaemon(true);
        return thread;
    }
}
