package kaftap;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/**
 * Defines the agent's two java.lang classes in the boot loader. Appending the jar to the boot class path would be
 * simpler, but makes the JVM print a warning and give up class data sharing, and OSGi would not see the classes.
 */
final class BootClasses {
    private static final String[] NAMES = {"KaftapObserver", "KaftapCalls"};

    private BootClasses() {}

    static void define(Instrumentation instrumentation) throws IOException, ReflectiveOperationException {
        Object lookup = System.getProperty("java.specification.version").startsWith("1.") ? null : lookupInJavaLang(instrumentation);
        for (String name : NAMES) {
            byte[] bytes = resource("/boot/" + name + ".bin");
            if (lookup == null) defineOnJava8(bytes);
            else MethodHandles.Lookup.class.getMethod("defineClass", byte[].class).invoke(lookup, bytes);
        }
    }

    private static void defineOnJava8(byte[] bytes) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe.getMethod("defineClass", String.class, byte[].class, int.class, int.class, ClassLoader.class, ProtectionDomain.class)
                .invoke(instance.get(null), null, bytes, 0, bytes.length, null, null);
    }

    /** Opens java.lang to a throwaway class loader alone, so that the program gains no access that it did not have. */
    private static Object lookupInJavaLang(Instrumentation instrumentation) throws IOException, ReflectiveOperationException {
        Class<?> outsider = new ThrowawayLoader().define(resource("BootClasses$Outsider.class"));
        Object javaBase = Class.class.getMethod("getModule").invoke(Object.class);
        Object outsiderModule = Class.class.getMethod("getModule").invoke(outsider);
        Map<String, Set<Object>> opens = Collections.singletonMap("java.lang", Collections.singleton(outsiderModule));
        Instrumentation.class
                .getMethod("redefineModule", javaBase.getClass(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, javaBase, Collections.emptySet(), Collections.emptyMap(), opens, Collections.emptySet(), Collections.emptyMap());
        return MethodHandles.class
                .getMethod("privateLookupIn", Class.class, MethodHandles.Lookup.class)
                .invoke(null, Object.class, outsider.getMethod("lookup").invoke(null));
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream input = BootClasses.class.getResourceAsStream(name)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] block = new byte[8192];
            for (int count; (count = input.read(block)) > 0; ) bytes.write(block, 0, count);
            return bytes.toByteArray();
        }
    }

    public static final class Outsider {
        public static MethodHandles.Lookup lookup() {
            return MethodHandles.lookup();
        }
    }

    private static final class ThrowawayLoader extends ClassLoader {
        ThrowawayLoader() {
            super(null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
