package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.router.internal.wire.Encoder;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What goes to one neighbour. Control records go at once. Data waits here, where its writers take turns, and only a
 * little of it is ever ahead of control on the way to the socket.
 */
final class Outbox extends Batched {
    private static final int AHEAD_BYTES = 256 << 10;

    /** Has data to send. */
    abstract static class Writer {
        private boolean scheduled;

        abstract boolean hasWork();

        /** Writes at least one record, and more only while the outbox {@link Outbox#hasRoom()}. */
        abstract void write();
    }

    private final Encoder control = new Encoder();
    private final Encoder data = new Encoder();
    private final ArrayDeque<Writer> writers = new ArrayDeque<>();
    private @Nullable Wire wire;
    private long unsentBytes;
    private String user = Caller.ANONYMOUS;

    /** A body that goes in pieces, before any other data. */
    private byte @Nullable [] large;

    private int position;

    Outbox(Core core) {
        super(core);
    }

    void open(Wire opened) {
        wire = opened;
    }

    Encoder control(Op op) {
        touch();
        return control.begin(op);
    }

    Encoder data(Op op) {
        return data.begin(op);
    }

    /** Begins a record that will end with this message's {@link #body}. */
    Encoder message(Op op, Message message) {
        if (!user.equals(message.stamp().user())) {
            user = message.stamp().user();
            data.begin(Op.USER).text(user);
        }
        return data.begin(op);
    }

    void body(Message message) {
        data.number(message.size());
        if (message.size() <= Encoder.PIECE_BYTES) {
            data.raw(message.bytes(), 0, message.size());
        } else {
            large = message.bytes();
            position = 0;
            core.charge(message.size());
        }
    }

    void schedule(Writer writer) {
        if (!writer.scheduled && writer.hasWork()) {
            writer.scheduled = true;
            writers.add(writer);
            touch();
        }
    }

    boolean hasRoom() {
        return large == null && socketHasRoom();
    }

    private boolean socketHasRoom() {
        return unsentBytes + data.bytes() < AHEAD_BYTES;
    }

    boolean isBackedUp() {
        return unsentBytes + control.bytes() > 4L * AHEAD_BYTES;
    }

    long unsentBytes() {
        return unsentBytes;
    }

    void sent(long bytes) {
        if (wire != null) {
            unsentBytes -= bytes;
            core.charge(-bytes);
            touch();
        }
    }

    @Override
    void flush() {
        send(control);
        while (wire != null && socketHasRoom() && (large != null || !writers.isEmpty())) {
            if (large != null) {
                writePiece(large);
                continue;
            }
            Writer writer = writers.remove();
            writer.scheduled = false;
            if (writer.hasWork()) {
                writer.write();
                schedule(writer);
            }
        }
        send(data);
    }

    private void writePiece(byte[] body) {
        int length = Math.min(Encoder.PIECE_BYTES, body.length - position);
        data.begin(Op.PIECE).number(length).raw(body, position, length);
        position += length;
        if (position == body.length) {
            dropLarge();
        }
    }

    private void dropLarge() {
        core.charge(large == null ? 0 : -large.length);
        large = null;
    }

    private void send(Encoder records) {
        long bytes = records.bytes();
        if (bytes > 0) {
            List<byte[]> frames = records.take();
            if (wire != null) {
                unsentBytes += bytes;
                core.charge(bytes);
                wire.send(frames);
            }
        }
    }

    /** The control records so far still go, if the socket takes them. */
    void close() {
        send(control);
        if (wire != null) {
            wire.close();
            wire = null;
        }
        core.charge(-unsentBytes);
        unsentBytes = 0;
        dropLarge();
        writers.clear();
    }
}
