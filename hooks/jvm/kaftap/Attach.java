package kaftap;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * Loads the agent into another JVM. The arguments are its process id, the jar and the channel file. The exit code is 0
 * for success, 3 if this Java has no attach API, and otherwise 1, with the reason on standard output.
 */
public final class Attach {
    private static final int NO_ATTACH_API = 3;

    private Attach() {}

    public static void main(String[] arguments) throws Exception {
        // Java 8 keeps the attach API in a jar of its own.
        URL tools = new File(System.getProperty("java.home"), "../lib/tools.jar").toURI().toURL();
        try {
            Class<?> api = Class.forName("com.sun.tools.attach.VirtualMachine", true, new URLClassLoader(new URL[] {tools}));
            Object target = api.getMethod("attach", String.class).invoke(null, arguments[0]);
            try {
                api.getMethod("loadAgent", String.class, String.class).invoke(target, arguments[1], arguments[2]);
            } finally {
                api.getMethod("detach").invoke(target);
            }
        } catch (ClassNotFoundException error) {
            System.exit(NO_ATTACH_API);
        } catch (InvocationTargetException error) {
            String reason = String.valueOf(error.getCause().getMessage());
            // Java 8 and later versions each take the other's word for success as an error.
            if (reason.equals("0") || reason.endsWith(": 0") || reason.startsWith("Non-numeric value found")) return;
            System.out.println(reason);
            System.exit(1);
        }
    }
}
