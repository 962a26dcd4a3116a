package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.mux.internal.protocol.context.FrameNetwork;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.runtime.threads.ThrottledLog;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.protocols.pbcast.GMS;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames from the core to the JChannel, in order and outside the core's lock. It has no thread of its own:
 * whoever queued a frame sends it, unless another thread is sending already and takes it along.
 */
final class MuxFrameSender implements FrameNetwork {
    private static final System.Logger LOG = System.getLogger(MuxFrameSender.class.getName());

    private record Outgoing(@Nullable Address destination, MuxFrame frame) {}

    private final JChannel channel;
    private final HostProbes probes;
    private final Queue<Outgoing> queue = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean sending = new AtomicBoolean();
    private final ThrottledLog failures = new ThrottledLog(MuxFrameSender.class);

    MuxFrameSender(JChannel channel, HostProbes probes) {
        this.probes = probes;
        this.channel = channel;
    }

    @Override
    public void multicast(MuxFrame frame) {
        queue.add(new Outgoing(null, frame));
    }

    @Override
    public void unicast(Address member, MuxFrame frame) {
        queue.add(new Outgoing(member, frame));
    }

    @Override
    public void exclude(Address member) {
        MuxThreads.POOL.execute(() -> {
            LOG.log(
                    Level.WARNING,
                    () -> "member " + member + " is excluded, because it is silent and has missed too many messages");
            GMS membership = channel.getProtocolStack().findProtocol(GMS.class);
            if (membership != null) {
                membership.up(new Event(Event.SUSPECT, List.of(member)));
            }
        });
    }

    @Override
    public String locate(Address member) {
        return probes.locate(member);
    }

    @Override
    public void probe(Address member, String location) {
        probes.probe(member, location);
    }

    void flush() {
        while (!queue.isEmpty() && sending.compareAndSet(false, true)) {
            try {
                for (Outgoing next = queue.poll(); next != null; next = queue.poll()) {
                    send(next);
                }
            } finally {
                sending.set(false);
            }
        }
    }

    private void send(Outgoing outgoing) {
        MuxFrame frame = outgoing.frame();
        // A batch is multicast only once, by its sender; repairs are unicasts.
        Message message = new BytesMessage(
                outgoing.destination(),
                outgoing.destination() == null ? FrameCodec.encodeInPlace(frame) : FrameCodec.encode(frame));
        if (outgoing.destination() == null) {
            message.setFlag(Message.TransientFlag.DONT_LOOPBACK);
        } else if (frame instanceof MuxFrame.Ack) {
            // The next ack replaces a lost one, and must not queue behind it.
            message.setFlag(Message.Flag.OOB, Message.Flag.NO_RELIABILITY);
        }
        try {
            channel.down(message);
        } catch (RuntimeException e) {
            if (channel.isConnected()) {
                failures.warn(
                        () -> "the stack refused a frame for " + Objects.toString(outgoing.destination(), "all"), e);
            }
        }
    }
}
