package io.trunkline.router.internal.neighbour;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What goes to one neighbour. Control records go at once. Data waits here, where its writers take turns, and only a
 * little of it is ever ahead of control on the way to the socket.
 */
public final class NeighbourOutput extends BatchedPart {
    private static final int AHEAD_BYTES = 256 << 10;

    /** Has data to send. */
    public abstract static class Writer {
        private boolean scheduled;

        protected abstract boolean hasWork();

        /** Writes at least one record, and more only while the output {@link NeighbourOutput#hasRoom()}. */
        protected abstract void write();
    }

    private final BatchMemory memory;
    private final CoreActions actions;
    private final RecordEncoder control = new RecordEncoder();
    private final RecordEncoder data = new RecordEncoder();
    private final ArrayDeque<Writer> writers = new ArrayDeque<>();
    private @Nullable Wire wire;
    private long unsentBytes;
    private String user = Caller.ANONYMOUS;

    /** A body that goes in pieces, before any other data. */
    private byte @Nullable [] large;

    private int position;

    NeighbourOutput(FlushQueue flushes, BatchMemory memory, CoreActions actions) {
        super(flushes);
        this.actions = actions;
        this.memory = memory;
    }

    void open(Wire opened) {
        wire = opened;
    }

    public RecordEncoder control(RecordType type) {
        touch();
        return control.begin(type);
    }

    /** Hands the control records so far to the socket, ahead of whatever is sent after this call. */
    public void sendControl() {
        send(control);
    }

    public RecordEncoder data(RecordType type) {
        return data.begin(type);
    }

    /** Begins a record that will end with this message's {@link #body}. */
    public RecordEncoder message(RecordType type, Message message) {
        if (!user.equals(message.stamp().user())) {
            user = message.stamp().user();
            data.begin(RecordType.USER).text(user);
        }
        return data.begin(type);
    }

    public void body(Message message) {
        data.number(message.size());
        if (message.size() <= RecordEncoder.PIECE_BYTES) {
            data.raw(message.bytes(), 0, message.size());
        } else {
            large = message.bytes();
            position = 0;
            memory.charge(message.size());
        }
    }

    public void schedule(Writer writer) {
        if (!writer.scheduled && writer.hasWork()) {
            writer.scheduled = true;
            writers.add(writer);
            touch();
        }
    }

    public boolean hasRoom() {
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

    private void sent(long bytes) {
        if (wire != null) {
            unsentBytes -= bytes;
            memory.charge(-bytes);
            touch();
        }
    }

    @Override
    protected void flush() {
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
        int length = Math.min(RecordEncoder.PIECE_BYTES, body.length - position);
        data.begin(RecordType.PIECE).number(length).raw(body, position, length);
        position += length;
        if (position == body.length) {
            dropLarge();
        }
    }

    private void dropLarge() {
        memory.charge(large == null ? 0 : -large.length);
        large = null;
    }

    private void send(RecordEncoder records) {
        long bytes = records.bytes();
        if (bytes > 0) {
            List<byte[]> frames = records.take();
            if (wire != null) {
                unsentBytes += bytes;
                memory.charge(bytes);
                wire.send(frames, () -> actions.submit(CoreActions.Group.CONNECTIONS, () -> sent(bytes)));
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
        memory.charge(-unsentBytes);
        unsentBytes = 0;
        dropLarge();
        writers.clear();
    }
}
