package kaftap;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Which calls are redirected in which classes. They are the same in Kafka's clients 2.0 to 4.4. */
final class Transformer implements ClassFileTransformer {
    private static final String SOCKET = "java/nio/channels/SocketChannel";
    private static final String ENGINE = "javax/net/ssl/SSLEngine";
    private static final String ONE_BUFFER = "(Ljava/nio/ByteBuffer;)I";
    private static final String TWO_BUFFERS = "(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)Ljavax/net/ssl/SSLEngineResult;";

    private static final Redirect CLOSE = new Redirect(SOCKET, "close", "()V");
    private static final Redirect FINISH_CONNECT = new Redirect(SOCKET, "finishConnect", "()Z");
    private static final Redirect LOOK_UP =
            new Redirect("java/net/InetAddress", "getAllByName", "(Ljava/lang/String;)[Ljava/net/InetAddress;");

    private static final Redirect[] BOOTSTRAP = {
        LOOK_UP,
        new Redirect("java/net/InetSocketAddress", "isUnresolved", "()Z"),
        new Redirect("java/util/Iterator", "next", "()Ljava/lang/Object;", "nextAddress", null),
    };
    private static final Redirect[] RESOLVER = {LOOK_UP};
    private static final Redirect[] NETWORK_CLIENT = {
        new Redirect("/common/Node", "host", "()Ljava/lang/String;", "nodeHost", "initiateConnect"),
    };
    private static final Redirect[] SELECTOR = {new Redirect(SOCKET, "connect", "(Ljava/net/SocketAddress;)Z"), CLOSE};
    private static final Redirect[] PLAINTEXT = {
        FINISH_CONNECT,
        CLOSE,
        new Redirect(SOCKET, "read", ONE_BUFFER),
        new Redirect(SOCKET, "write", ONE_BUFFER),
        new Redirect(SOCKET, "write", "([Ljava/nio/ByteBuffer;)J"),
        new Redirect(SOCKET, "write", "([Ljava/nio/ByteBuffer;II)J"),
    };
    private static final Redirect[] TLS = {
        FINISH_CONNECT,
        CLOSE,
        new Redirect(SOCKET, "read", ONE_BUFFER, "readEncrypted", null),
        new Redirect(SOCKET, "write", ONE_BUFFER, "writeEncrypted", null),
        new Redirect(ENGINE, "beginHandshake", "()V"),
        new Redirect(ENGINE, "wrap", TWO_BUFFERS),
        new Redirect(ENGINE, "unwrap", TWO_BUFFERS),
    };
    private static final Redirect[] TRUST = {
        new Redirect("javax/net/ssl/X509ExtendedTrustManager", "checkServerTrusted",
                "([Ljava/security/cert/X509Certificate;Ljava/lang/String;Ljavax/net/ssl/SSLEngine;)V"),
    };

    /** Null for a class that is left alone. */
    private static Redirect[] redirectsIn(String name) {
        if (name.endsWith("/common/network/Selector")) return SELECTOR;
        if (name.endsWith("/common/network/PlaintextTransportLayer")) return PLAINTEXT;
        if (name.endsWith("/common/network/SslTransportLayer")) return TLS;
        if (name.endsWith("/clients/NetworkClient")) return NETWORK_CLIENT;
        if (name.endsWith("/clients/ClientUtils")) return BOOTSTRAP;
        if (name.endsWith("/clients/DefaultHostResolver")) return RESOLVER;
        if (name.startsWith("sun/security/ssl/CertificateMessage$") && name.endsWith("CertificateConsumer")) return TRUST;
        // Before Java 8u261.
        if (name.equals("sun/security/ssl/ClientHandshaker")) return TRUST;
        return null;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        try {
            Redirect[] redirects = name == null ? null : redirectsIn(name);
            return redirects == null ? null : new CallRewriter(bytes, redirects).rewrite();
        } catch (Throwable fault) {
            // A class file that cannot be read is left as it is.
            return null;
        }
    }

    /** Applies this transformer to classes that are already loaded or, once it has been removed, restores them. */
    static void retransformLoaded(Instrumentation instrumentation) {
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            try {
                if (redirectsIn(loaded.getName().replace('.', '/')) != null) instrumentation.retransformClasses(loaded);
            } catch (Throwable fault) {
                // The class stays as it was, and works either way.
            }
        }
    }
}
