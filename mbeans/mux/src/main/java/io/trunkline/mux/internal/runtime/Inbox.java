package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.protocol.Delivery;
import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jgroups.UpHandler;
import org.jgroups.util.ByteArray;

/** Turns one connection's batches and replies back into messages for the application. */
final class Inbox {
    private final Session session;
    private final ServiceChannel channel;
    private final Application application;
    private final AtomicLong progress = new AtomicLong();
    private final BooleanSupplier cancelled;

    Inbox(Session session, ServiceChannel channel) {
        this.session = session;
        this.channel = channel;
        application = session.application;
        cancelled = session::isClosed;
    }

    /** Rises with every ordered message that the application takes. */
    long progress() {
        return progress.get();
    }

    void add(Delivery delivery, boolean covered) {
        Lane lane = delivery.batch().outOfBand() ? application.outOfBand : application.inbox;
        lane.execute(() -> {
            try {
                deliver(delivery.stream(), delivery.batch(), covered);
            } finally {
                session.consumed(delivery);
            }
        });
    }

    void deliver(StreamId stream, Batch batch, boolean covered) {
        Address destination = stream.isMulticast() ? null : session.self;
        boolean own = stream.sender().equals(session.self);
        var reader = new MessageCodec.Reader(batch.payload());
        while (!session.isClosed() && reader.advance()) {
            if ((own && (reader.notForSender() || channel.getDiscardOwnMessages())) || (covered && reader.isPlain())) {
                continue;
            }
            try {
                Message message = reader.message(stream.sender(), destination);
                if (!covered) {
                    application.receive(message, cancelled);
                } else if (Calls.awaitsReply(message)) {
                    // The call's effect came with the state, and its caller is still waiting for this member.
                    session.send(Calls.emptyReply(message));
                }
            } catch (Exception | Error e) {
                application.failed(e);
            }
            progress.lazySet(progress.get() + 1);
        }
        if (!covered) {
            session.figures.messagesReceived.add(batch.messages());
            session.figures.bytesReceived.add(batch.payload().getLength());
        }
    }

    void addReply(Address sender, ByteArray encoded) {
        application.replies.execute(() -> {
            try {
                var reader = new MessageCodec.Reader(encoded);
                UpHandler dispatcher = channel.getUpHandler();
                if (dispatcher != null && reader.advance()) {
                    dispatcher.up(reader.message(sender, session.self));
                }
            } catch (Exception | Error e) {
                application.failed(e);
            }
        });
    }
}
