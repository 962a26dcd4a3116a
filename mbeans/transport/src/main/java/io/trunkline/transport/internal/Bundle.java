package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** A frame being filled with one sender's messages for one destination. */
final class Bundle {
    /** Room for the length, the version, two usual addresses and the count. */
    static final int HEADER_BYTES = 64;

    final @Nullable Address destination;
    private final Address sender;
    private final ByteBuf frame;
    private final ByteBufOutputStream out;
    private final int countIndex;
    private final List<Message> multicasts = new ArrayList<>();
    private int count;

    Bundle(@Nullable Address destination, Address sender, int expectedBytes) {
        this.destination = destination;
        this.sender = sender;
        frame = TransportFrames.ALLOCATOR
                .directBuffer(HEADER_BYTES + expectedBytes)
                .writeInt(0);
        out = new ByteBufOutputStream(frame);
        try {
            Util.writeMessageListHeader(destination, sender, null, 0, out, destination == null);
        } catch (IOException e) {
            frame.release();
            throw new UncheckedIOException(e);
        }
        countIndex = frame.writerIndex() - Integer.BYTES;
    }

    /** A message that cannot be encoded leaves the bundle as it was. */
    void add(Message message) throws IOException {
        int end = frame.writerIndex();
        try {
            out.writeShort(message.getType());
            message.writeToNoAddrs(sender, out);
            count++;
            if (destination == null) {
                multicasts.add(message);
            }
        } catch (IOException | RuntimeException e) {
            frame.writerIndex(end);
            throw e;
        }
    }

    /** The messages that are for this member too. */
    List<Message> multicasts() {
        return multicasts;
    }

    int count() {
        return count;
    }

    int bodyBytes() {
        return frame.writerIndex() - TransportFrames.LENGTH_BYTES;
    }

    /** The finished frame, which the caller must release. */
    ByteBuf seal() {
        if (frame.writerIndex() < frame.capacity() / 2) {
            // Queues are bounded by what frames hold, so a frame must not pin much more than that.
            frame.capacity(frame.writerIndex());
        }
        return frame.setInt(0, bodyBytes()).setInt(countIndex, count);
    }
}
