package kaftap;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** How the JVM introduces itself to Kaftap. */
final class ThisProcess {
    private ThisProcess() {}

    static Event hello(String token) throws IOException, ReflectiveOperationException {
        return new Event("hello")
                .with("token", token)
                .with("runtime", "jvm")
                .with("version", System.getProperty("java.version"))
                .with("pid", pid())
                .with("name", name());
    }

    /** The main class or the jar's base name, and never an argument, which may be a secret. */
    private static String name() {
        String command = System.getProperty("sun.java.command", "") + " ";
        String classPath = System.getProperty("java.class.path", "");
        // With -jar the class path is the jar, whose path may hold spaces.
        boolean isJar = !classPath.isEmpty() && command.startsWith(classPath + " ");
        String name = new File(isJar ? classPath : command.substring(0, command.indexOf(' '))).getName();
        return name.isEmpty() ? "java" : name;
    }

    private static long pid() throws IOException, ReflectiveOperationException {
        try {
            Class<?> handle = Class.forName("java.lang.ProcessHandle");
            return (Long) handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null));
        } catch (ClassNotFoundException onJava8) {
            // The management bean looks up this machine's name, which can take seconds.
            File self = new File("/proc/self");
            String pid = self.exists() ? self.getCanonicalFile().getName() : ManagementFactory.getRuntimeMXBean().getName();
            return Long.parseLong(pid.split("@")[0]);
        }
    }
}
