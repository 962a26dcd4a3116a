package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.NeighbourOutput;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** The records of one routed link on one connection, which go in order, and in turn with other data. */
final class Tunnel extends NeighbourOutput.Writer {
    final NeighbourConnection connection;

    /** Chosen by the router nearer to the client, and never used again. */
    final long id;

    private final Consumer<Tunnel> onEnd;
    private final ArrayDeque<Runnable> records = new ArrayDeque<>(2);

    Tunnel(NeighbourConnection connection, long id, Consumer<Tunnel> onEnd) {
        this.connection = connection;
        this.id = id;
        this.onEnd = onEnd;
    }

    static LinkError noMemory(String router) {
        return LinkError.overLimit("router " + router + " has no memory for a message of this link");
    }

    /** Its link has ended here, so further records for it are dropped. Its own are still written. */
    void ended() {
        onEnd.accept(this);
    }

    void send(RecordType type, Consumer<RecordEncoder> fields) {
        queue(() -> fields.accept(connection.output().data(type).number(id)));
    }

    void send(RecordType type, Message message, Consumer<RecordEncoder> fields) {
        queue(() -> {
            fields.accept(connection.output().message(type, message).number(id));
            connection.output().body(message);
        });
    }

    /** Runs when the records before it are written. */
    void queue(Runnable record) {
        records.add(record);
        connection.output().schedule(this);
    }

    /** Drops the records that are not written yet. */
    void discard() {
        records.clear();
    }

    @Override
    protected boolean hasWork() {
        return !records.isEmpty();
    }

    @Override
    protected void write() {
        do {
            records.remove().run();
        } while (hasWork() && connection.output().hasRoom());
    }
}
