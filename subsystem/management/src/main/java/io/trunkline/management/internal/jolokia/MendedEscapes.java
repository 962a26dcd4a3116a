package io.trunkline.management.internal.jolokia;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Passes on JSON from Jolokia 2.6.0, whose writer escapes a control character with the six signs after {@code 9} in
 * place of the digits {@code a} to {@code f}. No parser reads that, so one such character would spoil a whole answer.
 */
final class MendedEscapes extends FilterOutputStream {
    private static final int ESCAPE_BYTES = 6;

    /** How many bytes of an escape have passed, or 0 outside one. */
    private int passed;

    MendedEscapes(OutputStream out) {
        super(out);
    }

    @Override
    public void write(int next) throws IOException {
        out.write(mend((byte) next));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        byte[] mended = new byte[length];
        for (int i = 0; i < length; i++) {
            mended[i] = mend(bytes[offset + i]);
        }
        out.write(mended);
    }

    private byte mend(byte next) {
        if (passed == ESCAPE_BYTES - 1) {
            passed = 0;
            return next >= ':' && next <= '?' ? (byte) (next - ':' + 'a') : next;
        }
        boolean escaping = passed == 0 ? next == '\\' : passed > 1 || next == 'u';
        passed = escaping ? passed + 1 : 0;
        return next;
    }
}
