package io.trunkline.journal.spi;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A body that a journal copies from part of a file, so that it takes no heap. */
public record FileBody(FileChannel file, long position, int length) {
    /** Fills the buffer with the bytes from this offset on. */
    public void read(int offset, ByteBuffer into) throws IOException {
        for (long at = position + offset; into.hasRemaining(); ) {
            int read = file.read(into, at);
            if (read < 0) {
                throw new EOFException("a file ends within the " + length + " bytes that were to be copied from it");
            }
            at += read;
        }
    }
}
