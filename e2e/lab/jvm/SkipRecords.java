import java.io.ByteArrayOutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * Plays exchanges to the agent's FetchedRecords, in reads of random sizes. The arguments are the largest read, a file of
 * requests each followed by its response, and a file to get the responses with zeros for what was skipped.
 */
public class SkipRecords {
    public static void main(String[] arguments) throws Exception {
        Class<?> type = Class.forName("kaftap.FetchedRecords");
        Constructor<?> constructor = type.getDeclaredConstructor();
        Method sent = type.getDeclaredMethod("sent", ByteBuffer.class);
        Method received = type.getDeclaredMethod("received", ByteBuffer.class, boolean.class);
        constructor.setAccessible(true);
        sent.setAccessible(true);
        received.setAccessible(true);
        Object records = constructor.newInstance();
        Random random = new Random(1);
        ByteBuffer input = ByteBuffer.wrap(Files.readAllBytes(Path.of(arguments[1])));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        for (boolean isRequest = true; input.hasRemaining(); isRequest = !isRequest) {
            int end = input.position() + 4 + input.getInt(input.position());
            while (input.position() < end) {
                input.limit(Math.min(end, input.position() + 1 + random.nextInt(Integer.parseInt(arguments[0]))));
                if (isRequest) sent.invoke(records, input);
                while (input.hasRemaining()) {
                    int count = (int) received.invoke(records, input, true);
                    if (count < 0) output.write(new byte[-count]);
                    else output.write(input.array(), input.position() - count, count);
                }
                input.limit(input.capacity());
            }
        }
        Files.write(Path.of(arguments[2]), output.toByteArray());
    }
}
