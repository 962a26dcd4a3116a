package io.trunkline.mux.internal.runtime.ordered;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jgroups.Address;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.NameCache;
import org.jgroups.util.Util;

/**
 * The stored form of a sender in a service's log: a version byte, the address as JGroups writes it, and the name as {@code writeUTF}
 * does. The version also covers the records that follow, so a change to {@code MessageCodec} needs a new one.
 */
public final class RecordOrigin {
    private static final int VERSION = 1;

    private RecordOrigin() {}

    public static byte[] encode(Address sender, String name) {
        var out = new ByteArrayDataOutputStream(64);
        try {
            out.writeByte(VERSION);
            Util.writeAddress(sender, out);
            out.writeUTF(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Arrays.copyOf(out.buffer(), out.position());
    }

    /** The address prints as its name from then on, even if that member left long ago. */
    static Address decode(byte[] origin) throws IOException, ClassNotFoundException {
        var in = new ByteArrayDataInputStream(origin);
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException("the log has messages in format " + version + ", and this release reads only format "
                    + VERSION + "; run the release that wrote them on this node");
        }
        Address sender = Util.readAddress(in);
        if (NameCache.get(sender) == null) {
            NameCache.add(sender, in.readUTF());
            // This only marks the name, so that JGroups may drop it when its cache is full.
            NameCache.remove(sender);
        }
        return sender;
    }
}
