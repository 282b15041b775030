package kaftap;

import java.lang.instrument.Instrumentation;

/**
 * Kaftap's JVM hook. It reports what Kafka's Java client sends and receives, from inside the process, where it is
 * plaintext.
 *
 * <p>{@link Transformer} names a few calls that Kafka's network classes make to the JDK, and {@link CallRewriter} turns
 * them into calls of {@link KaftapCalls}. {@link Connections} follows those calls and writes messages to the {@link
 * Outbox}, which {@link Channel} sends to Kaftap. The "channel file" holds Kaftap's port and the two tokens.
 */
public final class Agent {
    private static boolean installed;

    private Agent() {}

    /** Called for -javaagent. */
    public static void premain(String argument, Instrumentation instrumentation) {
        start(System.getenv("KAFTAP_HOOK"), instrumentation, false);
    }

    /** Called for each attach. */
    public static void agentmain(String channelFile, Instrumentation instrumentation) {
        start(channelFile, instrumentation, true);
    }

    private static synchronized void start(String channelFile, Instrumentation instrumentation, boolean attached) {
        try {
            if (channelFile == null) return;
            ChannelFile kaftap = new ChannelFile(channelFile);
            if (!installed) BootClasses.define(instrumentation);
            installed = true;
            Channel.open(kaftap, instrumentation, attached);
        } catch (Throwable fault) {
            // An exception from here would be printed, and from premain it would end the JVM.
        }
    }
}
