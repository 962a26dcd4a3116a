package io.trunkline.mux.internal.connectivity;

import io.trunkline.mux.internal.connectivity.ProbeCodec.Packet;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.annotations.MBean;
import org.jgroups.protocols.Discovery;
import org.jgroups.protocols.FailureDetection;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.PingData;
import org.jgroups.protocols.VERIFY_SUSPECT;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.stack.Protocol;
import org.jgroups.stack.ProtocolStack;
import org.jgroups.util.MessageBatch;
import org.jgroups.util.NameCache;
import org.jgroups.util.TimeScheduler;
import org.jgroups.util.Tuple;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link ConnectivityMonitor} in a stack. JGroups alone lets only the master's suspicions count, does not tell a
 * member that it was excluded, and merges any views whose masters can talk.
 *
 * <p>It sits right above MERGE3. There it sees each proposed merge, and reaches other views just as MERGE3 does: below
 * retransmission, and below any encryption with a key for each view.
 */
@MBean(description = "Keeps the view to members that can all exchange messages")
public final class ConnectivityCheck extends Protocol {
    private static final System.Logger LOG = System.getLogger(ConnectivityCheck.class.getName());

    /** JGroups keeps the ids below 512 for itself. */
    private static final short PROTOCOL_ID = 21_580;

    /** For a stack without heartbeats. It is the default of JGroups' own. */
    private static final long DEFAULT_TIMEOUT_MILLIS = 40_000;

    private final GMS membership;
    private final @Nullable FailureDetection heartbeats;
    private final AtomicBoolean excluding = new AtomicBoolean();
    private volatile Consumer<List<Address>> exclusionListener = members -> {};

    private final Object lock = new Object();

    // Guarded by lock.
    private final List<Runnable> decided = new ArrayList<>();
    private @Nullable ConnectivityMonitor monitor;
    private @Nullable Future<?> rounds;
    private List<Address> reportedSilent = List.of();

    private ConnectivityCheck(ProtocolStack protocols) {
        id = PROTOCOL_ID;
        membership = protocols.findProtocol(GMS.class);
        heartbeats = protocols.findProtocol(FailureDetection.class);
    }

    /** Adds the check to a channel that has not connected yet. */
    public static void addTo(JChannel channel) {
        ProtocolStack protocols = channel.getProtocolStack();
        var check = new ConnectivityCheck(protocols);
        Protocol below = Objects.requireNonNullElse(
                protocols.findProtocol(MERGE3.class), protocols.findProtocol(Discovery.class));
        check.setProtocolStack(protocols);
        protocols.insertProtocolInStack(check, below, ProtocolStack.Position.ABOVE);
    }

    public static Optional<ConnectivityCheck> of(JChannel channel) {
        return Optional.ofNullable(channel.getProtocolStack().findProtocol(ConnectivityCheck.class));
    }

    /** The listener gets the members that went on without this one, before the view without them. It must not block. */
    public void whenExcluded(Consumer<List<Address>> listener) {
        exclusionListener = listener;
    }

    /** The members of the view with which this one cannot exchange messages now. */
    public List<Address> unreachable() {
        return read(ConnectivityMonitor::unreachable);
    }

    /** The members of other views that cannot be merged with, since some link between the views does not work. */
    public List<Address> separated() {
        return read(ConnectivityMonitor::separated);
    }

    @Override
    public @Nullable Object down(Event event) {
        Object result = down_prot.down(event);
        if (event.getType() == Event.VIEW_CHANGE) {
            viewChanged(event.getArg());
        } else if (event.getType() == Event.DISCONNECT) {
            stop();
        }
        return result;
    }

    private void viewChanged(View view) {
        synchronized (lock) {
            if (monitor == null) {
                monitor = new ConnectivityMonitor(local_addr, view, timeoutMillis(), new StackActions());
                rounds = getTransport().getTimer().scheduleWithDynamicInterval(new Round(), false);
            } else {
                monitor.viewChanged(view);
            }
        }
    }

    @Override
    public void stop() {
        synchronized (lock) {
            if (rounds != null) {
                rounds.cancel(false);
            }
            monitor = null;
        }
    }

    @Override
    public @Nullable Object up(Event event) {
        if (event.getType() != Event.MERGE) {
            return up_prot.up(event);
        }
        decide(it -> it.mergeProposed(event.getArg()));
        return null;
    }

    @Override
    public @Nullable Object up(Message message) {
        if (message.getHeader(id) == null) {
            return up_prot.up(message);
        }
        receive(message);
        return null;
    }

    @Override
    public void up(MessageBatch batch) {
        for (var messages = batch.iterator(); messages.hasNext(); ) {
            Message message = messages.next();
            if (message.getHeader(id) != null) {
                messages.remove();
                receive(message);
            }
        }
        if (!batch.isEmpty()) {
            up_prot.up(batch);
        }
    }

    private void receive(Message message) {
        Packet packet;
        try {
            packet = ProbeCodec.decode(message.getArray(), message.getOffset(), message.getLength());
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            LOG.log(Level.WARNING, "a connectivity probe from " + message.getSrc() + " is ignored: " + e);
            return;
        }
        for (PingData location : packet.locations()) {
            if (physicalAddress(location.getAddress()) == null) {
                NameCache.add(location.getAddress(), location.getLogicalName());
                down_prot.down(new Event(
                        Event.ADD_PHYSICAL_ADDRESS, new Tuple<>(location.getAddress(), location.getPhysicalAddr())));
            }
        }
        decide(it -> it.receive(message.getSrc(), packet.message()));
    }

    private void transmit(Address member, ProbeMessage message) {
        List<PingData> locations = Stream.concat(Stream.of(local_addr), message.introduced().stream())
                .distinct()
                .map(known -> new PingData(known, true, NameCache.get(known), physicalAddress(known)))
                .filter(location -> location.getPhysicalAddr() != null)
                .toList();
        // Any header marks the message as this protocol's, and one of JGroups' own needs no registration.
        down_prot.down(new BytesMessage(member, ProbeCodec.encode(new Packet(message, locations)))
                .putHeader(id, new FailureDetection.HeartbeatHeader())
                .setFlag(Message.Flag.OOB)
                .setFlag(Message.TransientFlag.DONT_BLOCK));
    }

    private @Nullable PhysicalAddress physicalAddress(Address member) {
        return (PhysicalAddress) down_prot.down(new Event(Event.GET_PHYSICAL_ADDRESS, member));
    }

    /** No member is excluded sooner than its stack's own detection and verification together would exclude it. */
    private long timeoutMillis() {
        VERIFY_SUSPECT2 second = getProtocolStack().findProtocol(VERIFY_SUSPECT2.class);
        VERIFY_SUSPECT first = getProtocolStack().findProtocol(VERIFY_SUSPECT.class);
        long verifyMillis = second != null ? second.getTimeout() : first != null ? first.getTimeout() : 0;
        return (heartbeats == null ? DEFAULT_TIMEOUT_MILLIS : heartbeats.getTimeout()) + verifyMillis;
    }

    private List<Address> read(Function<ConnectivityMonitor, List<Address>> query) {
        synchronized (lock) {
            return monitor == null ? List.of() : query.apply(monitor);
        }
    }

    /** Calls the monitor, and then does what it has decided outside the lock. */
    private void decide(Consumer<ConnectivityMonitor> step) {
        List<Runnable> actions;
        synchronized (lock) {
            if (monitor != null) {
                step.accept(monitor);
            }
            actions = List.copyOf(decided);
            decided.clear();
        }
        actions.forEach(Runnable::run);
    }

    /** A member that leaves on purpose is also missing from the others' view, and must not act on that. */
    private boolean staysIn(ViewId view) {
        return !membership.isLeaving() && view.equals(membership.getViewId());
    }

    private void excludeNow(ViewId view, List<Address> members) {
        if (excluding.compareAndSet(false, true)) {
            try {
                if (staysIn(view)) {
                    LOG.log(
                            Level.WARNING,
                            "%s goes on without %s, since not all members of its view can exchange messages"
                                    .formatted(describeSelf(), members));
                    // Straight to GMS: VERIFY_SUSPECT2 would clear every member that answers this one.
                    membership.up(new Event(Event.SUSPECT, members));
                }
            } finally {
                excluding.set(false);
            }
        }
    }

    private String describeSelf() {
        return "member " + local_addr + " of group '" + getTransport().getClusterName() + "'";
    }

    private final class Round implements TimeScheduler.Task {
        @Override
        public long nextInterval() {
            return ConnectivityMonitor.roundMillis(timeoutMillis());
        }

        @Override
        public void run() {
            decide(it -> {
                it.tick(timeoutMillis());
                report(it.separatedAndSilent());
            });
        }

        private void report(List<Address> silent) {
            if (!reportedSilent.containsAll(silent)) {
                decided.add(() -> LOG.log(
                        Level.WARNING,
                        "%s cannot exchange messages with %s, so their views do not merge; check the network both ways"
                                .formatted(describeSelf(), silent)));
            }
            reportedSilent = silent;
        }
    }

    /** GMS waits for other members on its caller's thread, so it is called on the timer's pool. */
    private final class StackActions implements ConnectivityMonitor.Actions {
        @Override
        public void send(Address member, ProbeMessage message) {
            decided.add(() -> transmit(member, message));
        }

        @Override
        public void exclude(ViewId view, List<Address> members) {
            inBackground(() -> excludeNow(view, members));
        }

        @Override
        public void merge(Map<Address, View> views) {
            inBackground(() -> up_prot.up(new Event(Event.MERGE, views)));
        }

        @Override
        public void excludedBy(ViewId view, List<Address> members) {
            decided.add(() -> {
                if (staysIn(view)) {
                    exclusionListener.accept(members);
                }
            });
        }

        private void inBackground(Runnable task) {
            decided.add(() -> getTransport().getTimer().execute(task));
        }
    }
}
