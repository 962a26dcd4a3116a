package io.trunkline.mux.internal.connectivity;

import io.trunkline.mux.internal.connectivity.ProbeMessage.Reply;
import io.trunkline.mux.internal.connectivity.ProbeMessage.Request;
import java.io.DataInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jgroups.protocols.PingData;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.Util;

/** Writes the version, a code, the message's fields in their order, and then the locations. */
final class ProbeCodec {
    private static final int VERSION = 1;
    private static final int REQUEST = 1;
    private static final int REPLY = 2;

    /** A message, with the names and physical addresses of members that its recipient may never have met. */
    record Packet(ProbeMessage message, List<PingData> locations) {}

    private ProbeCodec() {}

    static ByteArray encode(Packet packet) {
        var out = new ByteArrayDataOutputStream(128, true);
        try {
            out.writeByte(VERSION);
            if (packet.message() instanceof Request request) {
                out.writeByte(REQUEST);
                out.writeLong(request.sentMillis());
                request.view().writeTo(out);
                Util.writeAddresses(request.candidates(), out);
            } else if (packet.message() instanceof Reply reply) {
                out.writeByte(REPLY);
                out.writeLong(reply.sentMillis());
                reply.view().writeTo(out);
                for (List<Address> list :
                        List.of(reply.members(), reply.unreachable(), reply.lost(), reply.reached())) {
                    Util.writeAddresses(list, out);
                }
            }
            out.writeShort(packet.locations().size());
            for (PingData location : packet.locations()) {
                location.writeTo(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.getBuffer();
    }

    static Packet decode(byte[] bytes, int offset, int length) throws IOException, ClassNotFoundException {
        var in = new ByteArrayDataInputStream(bytes, offset, length);
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException("it has version %d and this member speaks %d; run one release on all members"
                    .formatted(version, VERSION));
        }
        int code = in.readUnsignedByte();
        long sentMillis = in.readLong();
        var view = new ViewId();
        view.readFrom(in);
        ProbeMessage message =
                switch (code) {
                    case REQUEST -> new Request(sentMillis, view, addresses(in));
                    case REPLY ->
                        new Reply(sentMillis, view, addresses(in), addresses(in), addresses(in), addresses(in));
                    default -> throw new IOException("its code " + code + " is unknown");
                };
        List<PingData> locations = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            var location = new PingData();
            location.readFrom(in);
            locations.add(location);
        }
        return new Packet(message, locations);
    }

    private static List<Address> addresses(DataInput in) throws IOException, ClassNotFoundException {
        return List.of(Util.readAddresses(in));
    }
}
