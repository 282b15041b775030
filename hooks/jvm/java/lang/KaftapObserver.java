package java.lang;

import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;

/**
 * What {@link KaftapCalls} reports, on the thread that made the call. Where a buffer is passed, the bytes in question
 * are those just before its position.
 */
public interface KaftapObserver {
    /** The client is about to look up this HOST:PORT, and perhaps to dial it. */
    void addressChosen(String address);

    void lookupFailed(String host, String message);

    void dialing(SocketChannel socket, SocketAddress address);

    void connected(SocketChannel socket);

    void dialFailed(SocketChannel socket, Exception error);

    /** The count is -1 at the end of the stream. */
    void read(SocketChannel socket, ByteBuffer buffer, int count, boolean encrypted);

    void wrote(SocketChannel socket, ByteBuffer buffer, int count, boolean encrypted);

    void socketFailed(SocketChannel socket);

    void closing(SocketChannel socket);

    void handshakeStarting(SSLEngine engine);

    void chainChecked(SSLEngine engine, X509Certificate[] chain, boolean trusted);

    void wrapped(SSLEngine engine, ByteBuffer plaintext, ByteBuffer encrypted, SSLEngineResult result);

    void unwrapped(SSLEngine engine, ByteBuffer plaintext, SSLEngineResult result);

    void engineFailed(SSLEngine engine, Exception error);

    /** One of these methods threw, and none will be called again. */
    void abandoned();
}
