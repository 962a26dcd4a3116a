package io.trunkline.mux.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The beginning of each file in a state directory. It gives the format's version, and says whose file it is. */
public record SavedStateHeader(String domain, String group, String service, long savedAtMillis) {
    private static final byte[] MAGIC = "TLSTATE\n".getBytes(UTF_8);
    private static final int VERSION = 1;

    public static SavedStateHeader read(Path path) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
            return read(in);
        } catch (EOFException e) {
            throw new IOException("it is damaged: it ends within its header", e);
        }
    }

    public static SavedStateHeader read(DataInput in) throws IOException {
        byte[] magic = new byte[MAGIC.length];
        in.readFully(magic);
        if (!Arrays.equals(magic, MAGIC)) {
            throw new IOException("it is not a saved state");
        }
        int version = in.readInt();
        if (version != VERSION) {
            throw new IOException("it has format version " + version + ", and this release reads version " + VERSION);
        }
        return new SavedStateHeader(in.readUTF(), in.readUTF(), in.readUTF(), in.readLong());
    }

    public void writeTo(DataOutput out) throws IOException {
        out.write(MAGIC);
        out.writeInt(VERSION);
        out.writeUTF(domain);
        out.writeUTF(group);
        out.writeUTF(service);
        out.writeLong(savedAtMillis);
    }
}
