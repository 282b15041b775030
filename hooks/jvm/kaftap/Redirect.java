package kaftap;

/** A method whose calls go to a static method of KaftapCalls, which takes the receiver as its first argument. */
final class Redirect {
    /** The end of the class's name, which is all that shading leaves as it was. */
    final String owner;
    final String name;
    final String descriptor;
    final String replacement;
    /** The only method in which calls are redirected, or null for all. */
    final String caller;

    Redirect(String owner, String name, String descriptor) {
        this(owner, name, descriptor, name, null);
    }

    Redirect(String owner, String name, String descriptor, String replacement, String caller) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
        this.replacement = replacement;
        this.caller = caller;
    }

    /** KaftapCalls can name only the JDK's types, so it takes any other receiver as an Object. */
    String descriptorWithReceiver() {
        return "(L" + (owner.startsWith("java") ? owner : "java/lang/Object") + ";" + descriptor.substring(1);
    }
}
