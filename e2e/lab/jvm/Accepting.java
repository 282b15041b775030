import java.io.DataOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.*;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/** Serves an accepted socket with Kafka's Selector, as an embedded broker does, and is also a client of the given broker. */
public class Accepting {
    public static void main(String[] arguments) throws Exception {
        var server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        var peer = new Socket(InetAddress.getLoopbackAddress(), server.socket().getLocalPort());
        SocketChannel accepted = server.accept();
        accepted.configureBlocking(false);
        var channels = new PlaintextChannelBuilder(null);
        channels.configure(Map.of());
        try (var selector = new Selector(60_000, new Metrics(), Time.SYSTEM, "server", channels, new LogContext())) {
            selector.register("peer", accepted);
            var output = new DataOutputStream(peer.getOutputStream());
            output.writeInt(4);
            output.writeBytes("echo");
            while (selector.completedReceives().isEmpty()) selector.poll(100);
            var request = selector.completedReceives().iterator().next().payload();
            selector.send(new NetworkSend("peer", ByteBufferSend.sizePrefixed(request)));
            while (selector.completedSends().isEmpty()) selector.poll(100);
            System.out.println(new String(peer.getInputStream().readNBytes(8), 4, 4));
        }
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", arguments[0]))) {
            admin.describeCluster().nodes().get();
        }
    }
}
