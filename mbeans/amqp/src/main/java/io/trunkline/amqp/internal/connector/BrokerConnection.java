package io.trunkline.amqp.internal.connector;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** The links of one connection. Each has a session of its own, whose window holds back that link and no other. */
final class BrokerConnection {
    /** The socket that carries the connection. The end of a batch follows any work that it runs. */
    interface Socket {
        void opened(Open broker);

        /** From any thread. */
        void execute(Runnable work);

        Future<?> after(long millis, Runnable work);

        void queueBatchEnd();

        /** Says whether all that was written so far has reached the socket. */
        void whenWritten(Consumer<Boolean> next);

        /** With a condition, the broker is told of an error. */
        void close(String reason, @Nullable String condition);
    }

    final ConnectorContext connector;
    final Socket socket;
    final AmqpFrameWriter writer;

    private final Map<Integer, BrokerLink> byOurChannel = new HashMap<>();
    private final Map<Integer, BrokerLink> byTheirChannel = new HashMap<>();
    private final BitSet channels = new BitSet();
    private final Set<String> liveNames = new HashSet<>();
    private Set<BrokerLink> changed = new LinkedHashSet<>();
    private Set<BrokerLink> awaitingRoom = new LinkedHashSet<>();
    private @Nullable Open broker;

    BrokerConnection(ConnectorContext connector, Socket socket, AmqpFrameWriter writer) {
        this.connector = connector;
        this.socket = socket;
        this.writer = writer;
    }

    boolean isOpen() {
        return broker != null;
    }

    void open(BrokerLink link) {
        Open theirs = requireNonNull(broker);
        int channel = channels.nextClearBit(0);
        LinkError refusal = BrokerRequests.refusal(link.request, theirs);
        if (refusal != null) {
            link.end(refusal);
        } else if (channel > theirs.getChannelMax()) {
            link.end(LinkError.overLimit("the broker behind the " + connector.settings + " takes " + channel
                    + " links on a connection (its channel-max); add a connector, or raise that limit"));
        } else if (!writer.fits(link.attach)) {
            link.end(LinkError.overLimit("the link's address and filters do not fit the broker's max-frame-size"));
        } else if (!liveNames.add(link.attach.getName())) {
            link.end(LinkError.locked("the subscription has a consumer already, and is not shared"));
        } else {
            channels.set(channel);
            byOurChannel.put(channel, link);
            link.begin(channel);
        }
        socket.queueBatchEnd();
    }

    void freeName(String name) {
        liveNames.remove(name);
    }

    void receive(int channel, Object performative, ByteBuf payload) {
        if (performative instanceof Close close) {
            ErrorCondition error = close.getError();
            socket.close(
                    "the broker closed the connection" + (error == null ? "" : ": " + BrokerOutcomes.describe(error)),
                    null);
        } else if (broker == null && performative instanceof Open open) {
            opened(open);
        } else if (performative instanceof Begin begin) {
            BrokerLink link = begin.hasRemoteChannel() ? byOurChannel.get(begin.getRemoteChannel()) : null;
            if (link == null || link.hasBegun() || byTheirChannel.putIfAbsent(channel, link) != null) {
                throw new IllegalArgumentException("the broker began a session that was not asked for");
            }
            link.begun(begin);
        } else {
            BrokerLink link = byTheirChannel.get(channel);
            if (link == null) {
                throw new IllegalArgumentException("the broker used channel " + channel + ", which has no session");
            }
            link.receive(performative, payload);
            if (performative instanceof End) {
                byTheirChannel.remove(channel);
                byOurChannel.remove(link.session.channel());
                channels.clear(link.session.channel());
                awaitingRoom.remove(link);
            }
        }
    }

    private void opened(Open open) {
        Map<Symbol, Object> properties = open.getProperties();
        // A close with the reason follows.
        if (properties != null && properties.containsKey(Symbol.valueOf("amqp:connection-establishment-failed"))) {
            return;
        }
        broker = open;
        writer.limitFrames(open.getMaxFrameSize());
        socket.opened(open);
    }

    void atBatchEnd(BrokerLink link) {
        changed.add(link);
    }

    void whenThereIsRoom(BrokerLink link) {
        awaitingRoom.add(link);
    }

    /** Links that waited for the socket go first, and one that still has more goes to the back. */
    void endBatch() {
        Set<BrokerLink> due = changed;
        changed = new LinkedHashSet<>();
        if (writer.hasRoom() && !awaitingRoom.isEmpty()) {
            awaitingRoom.addAll(due);
            due = awaitingRoom;
            awaitingRoom = new LinkedHashSet<>();
        }
        due.forEach(BrokerLink::endBatch);
        if (writer.hasRoom() && !awaitingRoom.isEmpty()) {
            socket.queueBatchEnd();
        }
    }

    void end(LinkError error) {
        byOurChannel.values().forEach(link -> link.end(error));
    }
}
