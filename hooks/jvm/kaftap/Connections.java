package kaftap;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;

/**
 * Works out which connection each observed call belongs to. A call names a socket or a TLS engine and never both, so
 * the two are paired by the order of the calls on one thread.
 */
final class Connections implements KaftapObserver {
    /** What a thread did last. */
    private static final class Recent {
        String host;
        int port;
        /** Kafka starts a handshake straight after it finishes the dial. */
        Connection dialed;
        /** An engine from before the attach, what it encrypted, and the buffer that its socket will now be given. */
        SSLEngine engine;
        ByteBuffer plaintext;
        ByteBuffer encrypted;
    }

    private final Channel channel;
    private final Outbox outbox;
    private final AtomicInteger lastId = new AtomicInteger();
    /** By socket and by engine. A socket that a broker in this JVM accepted is there with null. */
    private final Map<Object, Connection> known = Collections.synchronizedMap(new WeakHashMap<Object, Connection>());
    private final Map<Thread, Recent> threads = Collections.synchronizedMap(new WeakHashMap<Thread, Recent>());

    Connections(Channel channel, Outbox outbox) {
        this.channel = channel;
        this.outbox = outbox;
    }

    @Override
    public void addressChosen(String address) {
        Recent recent = recent();
        int colon = address.lastIndexOf(':');
        try {
            recent.port = Integer.parseInt(address.substring(colon + 1).trim());
            recent.host = address.substring(0, Math.max(colon, 0));
        } catch (NumberFormatException invalid) {
            // Kafka is about to refuse this address.
            recent.host = null;
        }
    }

    @Override
    public void lookupFailed(String host, String message) {
        Recent recent = recent();
        if (recent.host != null) open(host, recent.port, false).dialFailed("ENOTFOUND", message);
        recent.host = null;
    }

    @Override
    public void dialing(SocketChannel socket, SocketAddress address) {
        Recent recent = recent();
        InetSocketAddress remote = (InetSocketAddress) address;
        // The address itself may hold a name from a reverse lookup, which is not the one that the client was given.
        String host = recent.host != null && recent.port == remote.getPort() ? recent.host : remote.getHostString();
        recent.host = null;
        recent.dialed = open(host, remote.getPort(), false);
        known.put(socket, recent.dialed);
    }

    @Override
    public void connected(SocketChannel socket) {
        Connection connection = known.get(socket);
        recent().dialed = connection;
        if (connection != null) connection.connected(socket.socket());
    }

    @Override
    public void dialFailed(SocketChannel socket, Exception error) {
        Connection connection = known.remove(socket);
        if (connection != null) connection.dialFailed(error);
    }

    @Override
    public void read(SocketChannel socket, ByteBuffer buffer, int count, boolean encrypted) {
        if (encrypted && count > 0) return;
        Connection connection = known.get(socket);
        if (connection == null) return;
        if (count < 0) connection.brokerClosed("fin");
        else connection.plaintext(Outbox.RECEIVED, buffer, count);
    }

    @Override
    public void wrote(SocketChannel socket, ByteBuffer buffer, int count, boolean encrypted) {
        if (encrypted) {
            Recent recent = recent();
            if (recent.encrypted == buffer) adoptEngine(socket, recent);
            return;
        }
        Connection connection = connectionOrAdopted(socket);
        if (connection != null) connection.plaintext(Outbox.SENT, buffer, count);
    }

    @Override
    public void socketFailed(SocketChannel socket) {
        Connection connection = known.get(socket);
        if (connection != null) connection.brokerClosed("reset");
    }

    @Override
    public void closing(SocketChannel socket) {
        Connection connection = known.remove(socket);
        if (connection != null) connection.closed();
    }

    @Override
    public void handshakeStarting(SSLEngine engine) {
        Recent recent = recent();
        if (recent.dialed == null || !engine.getUseClientMode()) return;
        known.put(engine, recent.dialed);
        recent.dialed.tlsStarted();
        recent.dialed = null;
    }

    @Override
    public void chainChecked(SSLEngine engine, X509Certificate[] chain, boolean trusted) {
        Connection connection = known.get(engine);
        if (connection != null) connection.chainChecked(engine, chain, trusted);
    }

    @Override
    public void wrapped(SSLEngine engine, ByteBuffer plaintext, ByteBuffer encrypted, SSLEngineResult result) {
        Connection connection = known.get(engine);
        int count = result.bytesConsumed();
        if (connection != null) {
            if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED) connection.tlsEstablished(engine);
            connection.plaintext(Outbox.SENT, plaintext, count);
        } else if (count > 0 && engine.getUseClientMode()) {
            Recent recent = recent();
            ByteBuffer consumed = plaintext.duplicate();
            consumed.limit(plaintext.position()).position(plaintext.position() - count);
            recent.engine = engine;
            recent.plaintext = ByteBuffer.allocate(count).put(consumed);
            recent.encrypted = encrypted;
        }
    }

    @Override
    public void unwrapped(SSLEngine engine, ByteBuffer plaintext, SSLEngineResult result) {
        Connection connection = known.get(engine);
        if (connection == null) return;
        if (result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED) connection.tlsEstablished(engine);
        connection.plaintext(Outbox.RECEIVED, plaintext, result.bytesProduced());
        // An engine that the client has closed answers CLOSED too, but consumes nothing.
        if (result.getStatus() == SSLEngineResult.Status.CLOSED && result.bytesConsumed() > 0) connection.brokerClosed("fin");
    }

    @Override
    public void engineFailed(SSLEngine engine, Exception error) {
        Connection connection = known.get(engine);
        if (connection != null) connection.tlsFailed(engine, error);
    }

    @Override
    public void abandoned() {
        outbox.finish();
    }

    private void adoptEngine(SocketChannel socket, Recent recent) {
        Connection connection = connectionOrAdopted(socket);
        if (connection != null) {
            known.put(recent.engine, connection);
            connection.tlsEstablished(recent.engine);
            connection.plaintext(Outbox.SENT, recent.plaintext, recent.plaintext.position());
        }
        recent.engine = null;
        recent.plaintext = null;
        recent.encrypted = null;
    }

    /** A connection from before the attach is picked up when the client next writes to it. */
    private Connection connectionOrAdopted(SocketChannel socket) {
        Connection connection = known.get(socket);
        if (connection != null || known.containsKey(socket)) return connection;
        if (isCalledByClient()) {
            InetSocketAddress remote = (InetSocketAddress) socket.socket().getRemoteSocketAddress();
            connection = open(remote.getHostString(), remote.getPort(), true);
            connection.connected(socket.socket());
        }
        known.put(socket, connection);
        return connection;
    }

    /** A socket does not tell whether it was dialed or accepted, but a broker serves its own without NetworkClient. */
    private static boolean isCalledByClient() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().endsWith(".clients.NetworkClient")) return true;
        }
        return false;
    }

    private Connection open(String host, int port, boolean midstream) {
        channel.use();
        return new Connection(outbox, lastId.incrementAndGet(), host, port, midstream);
    }

    private Recent recent() {
        Recent recent = threads.get(Thread.currentThread());
        if (recent == null) threads.put(Thread.currentThread(), recent = new Recent());
        return recent;
    }
}
