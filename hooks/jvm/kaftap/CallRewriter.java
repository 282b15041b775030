package kaftap;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Turns calls in a class file into calls of KaftapCalls. The new instruction has the length and the stack effect of the
 * old one, so no offset or stack map changes and only the constant pool grows. The format is chapter 4 of the Java
 * Virtual Machine Specification.
 */
final class CallRewriter {
    private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12;
    /** The size of a constant after its tag, by tag. */
    private static final int[] CONSTANT_SIZES = {-1, 2, -1, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, -1, -1, 3, 2, 4, 4, 2, 2};
    private static final int POOL_COUNT_OFFSET = 8;

    private static final int IINC = 132, TABLESWITCH = 170, LOOKUPSWITCH = 171, WIDE = 196;
    private static final int INVOKEVIRTUAL = 182, INVOKESTATIC = 184, INVOKEINTERFACE = 185;
    /** The length of each instruction by opcode, twenty to a line. 0 stands for a length that varies. */
    private static final String LENGTHS = ""
            + "11111111111111112323"
            + "32222211111111111111"
            + "11111111111111222221"
            + "11111111111111111111"
            + "11111111111111111111"
            + "11111111111111111111"
            + "11111111111131111111"
            + "11111111111113333333"
            + "33333333320011111133"
            + "33333553231133110433"
            + "55";

    private final ByteBuffer file;
    private final Redirect[] redirects;
    /** For each constant, its offset after the tag. */
    private final int[] constants;
    private final ByteArrayOutputStream addedBytes = new ByteArrayOutputStream();
    private final DataOutputStream added = new DataOutputStream(addedBytes);
    private int poolCount;

    CallRewriter(byte[] original, Redirect[] redirects) {
        this.file = ByteBuffer.wrap(original.clone());
        this.redirects = redirects;
        this.poolCount = file.getChar(POOL_COUNT_OFFSET);
        this.constants = new int[poolCount];
    }

    /** The new class file, or null if there was no call to redirect. */
    byte[] rewrite() throws IOException {
        readPool();
        int poolEnd = file.position();
        skip(6); // Access flags, this class and its superclass
        skip(2 * file.getChar()); // Interfaces
        rewriteMembers(); // Fields, which have no code
        rewriteMembers();
        if (addedBytes.size() == 0 || poolCount > Character.MAX_VALUE) return null;
        file.putChar(POOL_COUNT_OFFSET, (char) poolCount);
        return ByteBuffer.allocate(file.capacity() + addedBytes.size())
                .put(file.array(), 0, poolEnd)
                .put(addedBytes.toByteArray())
                .put(file.array(), poolEnd, file.capacity() - poolEnd)
                .array();
    }

    private void readPool() throws IOException {
        skip(POOL_COUNT_OFFSET + 2);
        for (int index = 1; index < constants.length; index++) {
            int tag = file.get();
            if (CONSTANT_SIZES[tag] < 0) throw new IOException("Unknown constant");
            constants[index] = file.position();
            skip(tag == UTF8 ? file.getChar() : CONSTANT_SIZES[tag]);
            if (tag == LONG || tag == DOUBLE) index++;
        }
    }

    private void rewriteMembers() throws IOException {
        for (int members = file.getChar(); members > 0; members--) {
            skip(2); // Access flags
            String name = text(file.getChar());
            skip(2); // Descriptor
            for (int attributes = file.getChar(); attributes > 0; attributes--) {
                boolean isCode = text(file.getChar()).equals("Code");
                int size = file.getInt();
                // Code opens with the sizes of the stack and the locals, then the length of its instructions.
                if (isCode) rewriteCode(name, file.position() + 8, file.getInt(file.position() + 4));
                skip(size);
            }
        }
    }

    private void rewriteCode(String method, int start, int size) throws IOException {
        for (int at = start, length; at < start + size; at += length) {
            int opcode = file.get(at) & 0xff;
            length = instructionLength(opcode, start, at);
            if (opcode != INVOKEVIRTUAL && opcode != INVOKESTATIC && opcode != INVOKEINTERFACE) continue;
            Redirect redirect = redirectOf(method, file.getChar(at + 1));
            if (redirect == null) continue;
            String descriptor = opcode == INVOKESTATIC ? redirect.descriptor : redirect.descriptorWithReceiver();
            file.put(at, (byte) INVOKESTATIC).putChar(at + 1, (char) addMethod(redirect.replacement, descriptor));
            // The two further bytes of invokeinterface become nop instructions.
            if (opcode == INVOKEINTERFACE) file.putShort(at + 3, (short) 0);
        }
    }

    private int instructionLength(int opcode, int start, int at) {
        // A switch's operands are aligned to four bytes from the start of the code.
        int operands = at + 4 - (at - start) % 4;
        if (opcode == TABLESWITCH) return operands - at + 12 + 4 * (file.getInt(operands + 8) - file.getInt(operands + 4) + 1);
        if (opcode == LOOKUPSWITCH) return operands - at + 8 + 8 * file.getInt(operands + 4);
        if (opcode == WIDE) return (file.get(at + 1) & 0xff) == IINC ? 6 : 4;
        return LENGTHS.charAt(opcode) - '0';
    }

    private Redirect redirectOf(String caller, int method) {
        String owner = text(part(part(method, 0), 0));
        int nameAndType = part(method, 1);
        for (Redirect redirect : redirects) {
            if (owner.endsWith(redirect.owner)
                    && text(part(nameAndType, 0)).equals(redirect.name)
                    && text(part(nameAndType, 1)).equals(redirect.descriptor)
                    && (redirect.caller == null || redirect.caller.equals(caller))) return redirect;
        }
        return null;
    }

    /** The first or second index that a constant holds. */
    private int part(int constant, int which) {
        return file.getChar(constants[constant] + 2 * which);
    }

    private String text(int constant) {
        return new String(file.array(), constants[constant] + 2, part(constant, 0), StandardCharsets.ISO_8859_1);
    }

    private void skip(int count) {
        file.position(file.position() + count);
    }

    private int addMethod(String name, String descriptor) throws IOException {
        return add(METHOD, add(CLASS, addText("java/lang/KaftapCalls")), add(NAME_AND_TYPE, addText(name), addText(descriptor)));
    }

    private int addText(String text) throws IOException {
        added.writeByte(UTF8);
        added.writeUTF(text);
        return poolCount++;
    }

    private int add(int tag, int... parts) throws IOException {
        added.writeByte(tag);
        for (int part : parts) added.writeShort(part);
        return poolCount++;
    }
}
