package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.router.internal.wire.Encoder;
import io.trunkline.router.internal.wire.Op;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** The records of one routed link on one connection, which go in order, and in turn with other data. */
final class Tunnel extends Outbox.Writer {
    final Peer peer;

    /** Chosen by the router nearer to the client, and never used again. */
    final long id;

    private final ArrayDeque<Runnable> records = new ArrayDeque<>(2);

    Tunnel(Peer peer, long id) {
        this.peer = peer;
        this.id = id;
    }

    void send(Op op, Consumer<Encoder> fields) {
        queue(() -> fields.accept(peer.outbox.data(op).number(id)));
    }

    void send(Op op, Message message, Consumer<Encoder> fields) {
        queue(() -> {
            fields.accept(peer.outbox.message(op, message).number(id));
            peer.outbox.body(message);
        });
    }

    /** Runs when the records before it are written. */
    void queue(Runnable record) {
        records.add(record);
        peer.outbox.schedule(this);
    }

    /** Drops the records that are not written yet. */
    void discard() {
        records.clear();
    }

    @Override
    boolean hasWork() {
        return !records.isEmpty();
    }

    @Override
    void write() {
        do {
            records.remove().run();
        } while (hasWork() && peer.outbox.hasRoom());
    }
}
