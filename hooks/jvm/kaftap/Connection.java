package kaftap;

import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** One connection to a broker, and the messages that describe it. Kafka uses a connection on one thread at a time. */
final class Connection {
    private final Outbox outbox;
    private final int id;
    /** Null if the connection's first bytes were not seen. */
    private final FetchedRecords fetched;
    /** It has ended, or an event was dropped without which the rest would mislead. */
    private boolean silent;
    private boolean connected;
    private boolean tlsEstablished;
    private boolean tlsFailed;
    private Certificate[] brokerChain;
    /** Set once the broker's chain is trusted. The engine forgets this session when the handshake fails. */
    private SSLSession handshakeSession;
    /** "fin" or "reset", once the broker has closed. */
    private String brokerClose;

    Connection(Outbox outbox, int id, String host, int port, boolean midstream) {
        this.outbox = outbox;
        this.id = id;
        fetched = midstream ? null : new FetchedRecords();
        send(event("open").with("host", host).with("port", port).with("midstream", midstream ? true : null));
    }

    void connected(Socket socket) {
        if (connected || !socket.isConnected()) return;
        connected = true;
        send(event("connected")
                .withAddress("local", (InetSocketAddress) socket.getLocalSocketAddress())
                .withAddress("remote", (InetSocketAddress) socket.getRemoteSocketAddress()));
    }

    void dialFailed(Exception error) {
        dialFailed(errorCode(error), describe(error));
    }

    void dialFailed(String code, String message) {
        send(event("dial-failed").with("code", code).with("message", message));
        silent = true;
    }

    void plaintext(byte kind, ByteBuffer buffer, int count) {
        if (silent || count <= 0) return;
        ByteBuffer bytes = buffer.duplicate();
        bytes.limit(buffer.position()).position(buffer.position() - count);
        if (fetched != null && kind == Outbox.SENT) fetched.sent(bytes);
        if (fetched == null || kind == Outbox.SENT) outbox.addPlaintext(kind, id, buffer, count);
        else while (bytes.hasRemaining()) {
            int taken = fetched.received(bytes, outbox.skipsFetchedRecords);
            outbox.addPlaintext(taken > 0 ? kind : Outbox.SKIPPED, id, bytes, Math.abs(taken));
        }
    }

    void tlsStarted() {
        send(event("tls-started"));
    }

    void chainChecked(SSLEngine engine, Certificate[] chain, boolean trusted) {
        brokerChain = chain;
        if (trusted) handshakeSession = engine.getHandshakeSession();
    }

    void tlsEstablished(SSLEngine engine) {
        // TLS 1.3 reports a finished handshake again for each session ticket.
        if (tlsEstablished) return;
        tlsEstablished = true;
        handshakeSession = engine.getSession();
        try {
            brokerChain = handshakeSession.getPeerCertificates();
        } catch (SSLPeerUnverifiedException anonymous) {
            brokerChain = null;
        }
        send(tlsEvent("tls-established", engine)
                .with("protocol", handshakeSession.getProtocol())
                .with("cipher", handshakeSession.getCipherSuite()));
    }

    void tlsFailed(SSLEngine engine, Exception error) {
        if (tlsFailed) return;
        tlsFailed = true;
        send(tlsEvent("tls-failed", engine).with("message", describe(error)));
    }

    /** Reported only when the client closes too: until then it may still decrypt an answer or an alert that came first. */
    void brokerClosed(String how) {
        if (brokerClose == null) brokerClose = how;
    }

    void closed() {
        send(event("close").with("by", brokerClose == null ? "client" : "broker").with("how", brokerClose == null ? "fin" : brokerClose));
        silent = true;
    }

    private Event tlsEvent(String type, SSLEngine engine) {
        return event(type)
                .with("serverName", serverName(engine))
                .withChain(brokerChain)
                .with("clientCertificate", handshakeSession == null ? null : handshakeSession.getLocalCertificates() != null);
    }

    private Event event(String type) {
        return new Event(type, id, outbox.now());
    }

    private void send(Event event) {
        if (!silent) silent = !outbox.addEvent(id, event);
    }

    private static String serverName(SSLEngine engine) {
        List<SNIServerName> names = engine.getSSLParameters().getServerNames();
        boolean named = names != null && !names.isEmpty() && names.get(0) instanceof SNIHostName;
        return named ? ((SNIHostName) names.get(0)).getAsciiName() : null;
    }

    /** Java keeps no error number, only the system's text. An unknown text is UNKNOWN and never a guess. */
    private static String errorCode(Exception error) {
        String text = String.valueOf(error.getMessage());
        if (error instanceof UnresolvedAddressException) return "ENOTFOUND";
        if (text.contains("Network is unreachable")) return "ENETUNREACH";
        if (error instanceof NoRouteToHostException) return "EHOSTUNREACH";
        if (error instanceof ConnectException && text.contains("refused")) return "ECONNREFUSED";
        if (text.contains("timed out")) return "ETIMEDOUT";
        if (text.contains("reset")) return "ECONNRESET";
        return "UNKNOWN";
    }

    /** The exception and those of its causes that add something, as Java repeats a cause's text in its wrapper. */
    private static String describe(Throwable error) {
        StringBuilder text = new StringBuilder(error.toString());
        Throwable cause = error.getCause();
        for (int depth = 0; cause != null && depth < KaftapCalls.MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (text.indexOf(String.valueOf(cause.getMessage())) < 0) text.append("; caused by ").append(cause);
        }
        return text.toString();
    }
}
