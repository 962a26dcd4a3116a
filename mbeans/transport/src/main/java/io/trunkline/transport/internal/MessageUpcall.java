package io.trunkline.transport.internal;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.BaseMessage;
import org.jgroups.Header;
import org.jgroups.Message;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.FRAG2;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.NakAckHeader2;
import org.jgroups.util.MessageBatch;

/**
 * Passes a frame's messages up the stack. They go through JGroups' thread pool, unless delivery is direct and they
 * are plain application traffic. Membership and the like always use the pool, as they wait for further messages.
 */
public final class MessageUpcall {
    private final TP transport;
    private final boolean direct;
    private final BitSet plainProtocols = new BitSet();

    public MessageUpcall(TP transport, boolean direct) {
        this.transport = transport;
        this.direct = direct;
        Stream.of(TP.class, NAKACK2.class, UNICAST3.class, FRAG2.class)
                .forEach(type -> plainProtocols.set(ClassConfigurator.getProtocolId(type)));
    }

    /** The messages share one destination. */
    void deliver(List<Message> messages) {
        Message first = messages.get(0);
        if (transport.unicastDestMismatch(first.getDest())) {
            return;
        }
        if (messages.size() == 1) {
            transport.getMessageStats().received(first);
            if (isDirect(first)) {
                guarded(() -> transport.passMessageUp(first, false, first.getDest() == null, true));
            } else {
                transport.msgProcessingPolicy().process(first, isOutOfBand(first));
            }
            return;
        }
        int start = 0;
        for (int end = 1; end <= messages.size(); end++) {
            if (end == messages.size() || !travelTogether(messages.get(start), messages.get(end))) {
                deliverRun(messages.subList(start, end));
                start = end;
            }
        }
    }

    private boolean travelTogether(Message one, Message other) {
        return isOutOfBand(one) == isOutOfBand(other)
                && isDirect(one) == isDirect(other)
                && one.getSrc().equals(other.getSrc());
    }

    private void deliverRun(List<Message> run) {
        Message first = run.get(0);
        Address destination = first.getDest();
        MessageBatch.Mode mode = isOutOfBand(first) ? MessageBatch.Mode.OOB : MessageBatch.Mode.REG;
        var batch = new MessageBatch(
                destination, first.getSrc(), transport.getClusterNameAscii(), destination == null, mode, run.size());
        run.forEach(batch::add);
        transport.getMessageStats().received(batch);
        if (isDirect(first)) {
            guarded(() -> transport.passBatchUp(batch, false, true));
        } else {
            transport.msgProcessingPolicy().process(batch, isOutOfBand(first));
        }
    }

    /** A receiver's failure is not the connection's. */
    private void guarded(Runnable passUp) {
        try {
            passUp.run();
        } catch (RuntimeException e) {
            transport.getLog().error(transport.getAddress() + ": a receiver failed", e);
        }
    }

    private static boolean isOutOfBand(Message message) {
        return message.isFlagSet(Message.Flag.OOB);
    }

    private boolean isDirect(Message message) {
        if (!direct || !(message instanceof BaseMessage plain)) {
            return false;
        }
        for (Header header : plain.headers()) {
            if (header == null) {
                break;
            }
            // Answering a request for retransmission is long work, and a retransmission can release a view.
            boolean repair = header instanceof NakAckHeader2 numbered && numbered.getType() != NakAckHeader2.MSG;
            if (repair || header.getProtId() < 0 || !plainProtocols.get(header.getProtId())) {
                return false;
            }
        }
        return true;
    }
}
