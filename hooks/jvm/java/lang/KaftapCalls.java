package java.lang;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * The methods that rewritten classes call in place of the JDK's. Each makes the original call, tells the observer, and
 * returns or throws what the original did. A fault in the observer ends the observing and never reaches the program.
 *
 * <p>The class is in java.lang because that is the one package that every class loader and module can see.
 */
public final class KaftapCalls {
    /** Null while no Kaftap is listening. */
    public static volatile KaftapObserver observer;

    /** Causes can form a cycle. */
    public static final int MAX_CAUSES = 16;

    /** Slots run in order: 1 is for the program's own shutdown hooks, and 9 is the last. */
    private static final int LAST_SHUTDOWN_SLOT = 9;

    private KaftapCalls() {}

    /** Runs a task at exit, after the program's own shutdown hooks, in which many programs close their clients. */
    public static void runLastAtExit(Runnable task) throws ReflectiveOperationException {
        Method add = Class.forName("java.lang.Shutdown").getDeclaredMethod("add", int.class, boolean.class, Runnable.class);
        add.invoke(null, LAST_SHUTDOWN_SLOT, false, task);
    }

    /** Stands in for Iterator.next in the loop over bootstrap.servers, because a lookup alone does not tell the port. */
    public static Object nextAddress(Iterator<?> addresses) {
        Object next = addresses.next();
        if (next instanceof String) addressChosen((String) next);
        return next;
    }

    /** Stands in for Node.host, which is called by reflection because a shaded client has it in another package. */
    public static String nodeHost(Object node) throws Throwable {
        String host;
        try {
            host = (String) node.getClass().getMethod("host").invoke(node);
        } catch (InvocationTargetException error) {
            throw error.getCause();
        }
        try {
            addressChosen(host + ":" + node.getClass().getMethod("port").invoke(node));
        } catch (Throwable fault) {
            stop();
        }
        return host;
    }

    public static InetAddress[] getAllByName(String host) throws UnknownHostException {
        try {
            return InetAddress.getAllByName(host);
        } catch (UnknownHostException error) {
            lookupFailed(host, error.toString());
            throw withoutOwnFrames(error);
        }
    }

    public static boolean isUnresolved(InetSocketAddress address) {
        // The JDK has swallowed the exception by now, so there is no text of its own to pass on.
        if (address.isUnresolved()) lookupFailed(address.getHostString(), "DNS resolution failed for " + address.getHostString());
        return address.isUnresolved();
    }

    public static boolean connect(SocketChannel socket, SocketAddress address) throws IOException {
        try {
            if (observer != null) observer.dialing(socket, address);
        } catch (Throwable fault) {
            stop();
        }
        try {
            return dialed(socket, socket.connect(address));
        } catch (IOException | RuntimeException error) {
            dialFailed(socket, error);
            throw error;
        }
    }

    public static boolean finishConnect(SocketChannel socket) throws IOException {
        try {
            return dialed(socket, socket.finishConnect());
        } catch (IOException error) {
            dialFailed(socket, error);
            throw error;
        }
    }

    public static int read(SocketChannel socket, ByteBuffer buffer) throws IOException {
        return read(socket, buffer, false);
    }

    public static int readEncrypted(SocketChannel socket, ByteBuffer buffer) throws IOException {
        return read(socket, buffer, true);
    }

    public static int write(SocketChannel socket, ByteBuffer buffer) throws IOException {
        return write(socket, buffer, false);
    }

    public static int writeEncrypted(SocketChannel socket, ByteBuffer buffer) throws IOException {
        return write(socket, buffer, true);
    }

    public static long write(SocketChannel socket, ByteBuffer[] buffers) throws IOException {
        return write(socket, buffers, 0, buffers.length);
    }

    public static long write(SocketChannel socket, ByteBuffer[] buffers, int offset, int length) throws IOException {
        int[] starts = new int[length];
        for (int index = 0; index < length; index++) starts[index] = buffers[offset + index].position();
        long count;
        try {
            count = socket.write(buffers, offset, length);
        } catch (IOException error) {
            throw socketFailed(socket, error);
        }
        for (int index = 0; index < length; index++) {
            ByteBuffer buffer = buffers[offset + index];
            wrote(socket, buffer, buffer.position() - starts[index], false);
        }
        return count;
    }

    public static void close(SocketChannel socket) throws IOException {
        try {
            if (observer != null) observer.closing(socket);
        } catch (Throwable fault) {
            stop();
        }
        socket.close();
    }

    public static void beginHandshake(SSLEngine engine) throws SSLException {
        try {
            if (observer != null) observer.handshakeStarting(engine);
        } catch (Throwable fault) {
            stop();
        }
        try {
            engine.beginHandshake();
        } catch (SSLException | RuntimeException error) {
            engineFailed(engine, error);
            throw error;
        }
    }

    /** The JDK's TLS calls this. It is the only place where a chain that the client refuses can be seen. */
    public static void checkServerTrusted(X509ExtendedTrustManager trust, X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        try {
            trust.checkServerTrusted(chain, authType, engine);
        } catch (CertificateException | RuntimeException error) {
            chainChecked(engine, chain, false);
            withoutOwnFrames(error);
            throw error;
        }
        chainChecked(engine, chain, true);
    }

    public static SSLEngineResult wrap(SSLEngine engine, ByteBuffer plaintext, ByteBuffer encrypted) throws SSLException {
        SSLEngineResult result;
        try {
            result = engine.wrap(plaintext, encrypted);
        } catch (SSLException | RuntimeException error) {
            engineFailed(engine, error);
            throw error;
        }
        try {
            if (observer != null) observer.wrapped(engine, plaintext, encrypted, result);
        } catch (Throwable fault) {
            stop();
        }
        return result;
    }

    public static SSLEngineResult unwrap(SSLEngine engine, ByteBuffer encrypted, ByteBuffer plaintext) throws SSLException {
        SSLEngineResult result;
        try {
            result = engine.unwrap(encrypted, plaintext);
        } catch (SSLException | RuntimeException error) {
            engineFailed(engine, error);
            throw error;
        }
        try {
            if (observer != null) observer.unwrapped(engine, plaintext, result);
        } catch (Throwable fault) {
            stop();
        }
        return result;
    }

    private static int read(SocketChannel socket, ByteBuffer buffer, boolean encrypted) throws IOException {
        int count;
        try {
            count = socket.read(buffer);
        } catch (IOException error) {
            throw socketFailed(socket, error);
        }
        try {
            if (observer != null && count != 0) observer.read(socket, buffer, count, encrypted);
        } catch (Throwable fault) {
            stop();
        }
        return count;
    }

    private static int write(SocketChannel socket, ByteBuffer buffer, boolean encrypted) throws IOException {
        int count;
        try {
            count = socket.write(buffer);
        } catch (IOException error) {
            throw socketFailed(socket, error);
        }
        wrote(socket, buffer, count, encrypted);
        return count;
    }

    private static void addressChosen(String address) {
        try {
            if (observer != null) observer.addressChosen(address);
        } catch (Throwable fault) {
            stop();
        }
    }

    private static void lookupFailed(String host, String message) {
        try {
            if (observer != null) observer.lookupFailed(host, message);
        } catch (Throwable fault) {
            stop();
        }
    }

    private static boolean dialed(SocketChannel socket, boolean connected) {
        try {
            if (observer != null && connected) observer.connected(socket);
        } catch (Throwable fault) {
            stop();
        }
        return connected;
    }

    private static void dialFailed(SocketChannel socket, Exception error) {
        try {
            if (observer != null) observer.dialFailed(socket, error);
        } catch (Throwable fault) {
            stop();
        }
        withoutOwnFrames(error);
    }

    private static void wrote(SocketChannel socket, ByteBuffer buffer, int count, boolean encrypted) {
        try {
            if (observer != null && count > 0) observer.wrote(socket, buffer, count, encrypted);
        } catch (Throwable fault) {
            stop();
        }
    }

    private static IOException socketFailed(SocketChannel socket, IOException error) {
        try {
            if (observer != null) observer.socketFailed(socket);
        } catch (Throwable fault) {
            stop();
        }
        return withoutOwnFrames(error);
    }

    private static void chainChecked(SSLEngine engine, X509Certificate[] chain, boolean trusted) {
        try {
            if (observer != null) observer.chainChecked(engine, chain, trusted);
        } catch (Throwable fault) {
            stop();
        }
    }

    private static void engineFailed(SSLEngine engine, Exception error) {
        try {
            if (observer != null) observer.engineFailed(engine, error);
        } catch (Throwable fault) {
            stop();
        }
        withoutOwnFrames(error);
    }

    /** After a fault, such as a full heap, some bytes may be unreported, and what follows them would be misread. */
    private static void stop() {
        KaftapObserver failed = observer;
        observer = null;
        try {
            if (failed != null) failed.abandoned();
        } catch (Throwable fault) {
            // Kaftap will see the channel close when the program ends.
        }
    }

    /** The stack traces that the program logs stay as they are without the agent. */
    private static <T extends Throwable> T withoutOwnFrames(T error) {
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            List<StackTraceElement> kept = new ArrayList<>();
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (!frame.getClassName().equals(KaftapCalls.class.getName())) kept.add(frame);
            }
            cause.setStackTrace(kept.toArray(new StackTraceElement[0]));
        }
        return error;
    }
}
