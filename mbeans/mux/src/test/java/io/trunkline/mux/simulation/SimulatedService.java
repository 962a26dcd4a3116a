package io.trunkline.mux.simulation;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.endpoint.FinalState;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.endpoint.SnapshotRecipient;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.protocol.endpoint.StateEndpoint;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import io.trunkline.mux.simulation.SimulatedNode.Contents;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.UUID;

/** One connection of a service. It does what the core asks, as late as chance has it, for a {@link Witness}. */
final class SimulatedService implements ServiceEndpoint, StateEndpoint {
    private static final int PAYLOAD_BYTES = 100;

    final SimulatedMember member;
    final String id;
    final boolean stateful;
    final int number;
    final Witness witness;
    final List<String> alarms = new ArrayList<>();

    /** The multicasts that it has sent. */
    final Updates sent = new Updates();

    /** The multicasts that it has sent, or that its application has had in its state at some time. */
    final Updates had = new Updates();

    /** Those, and the ones that were on their way to the application. */
    final Updates handled = new Updates();

    /** For each sender in the view when connect returned, the first multicast that must not be missed. */
    final Map<Integer, Integer> promised = new HashMap<>();

    /** For each sender that has left the view, the last multicast delivered before that. */
    final Map<Integer, Integer> lastBeforeLeaving = new HashMap<>();

    final Map<Integer, Integer> unicastsSent = new HashMap<>();
    List<Address> hosts = List.of();
    ViewId viewId;
    boolean connected;
    boolean closing;
    private boolean closed;
    boolean ready;
    boolean suspended;
    String refusal;
    List<String> missing = List.of();
    List<Spooled> spool = new ArrayList<>();
    int multicastsSent;

    private final SimulatedCluster cluster;
    private final Timeline time;
    private final Timeline.Queue inbox;
    private final Timeline.Queue control;
    private final Deque<Runnable> callbacks = new ArrayDeque<>();
    private final Map<SnapshotRecipient, Contents> snapshots = new HashMap<>();
    private final Map<Long, Contents> downloads = new HashMap<>();
    private final Map<Address, Integer> heardFrom = new HashMap<>();
    private List<BatchDelivery> held = new ArrayList<>();
    private boolean hasCredit = true;
    private boolean paused;
    private boolean blocked;
    private boolean left;
    private Updates checkpoint;
    private int outOfBandSent;
    private long progress;

    SimulatedService(SimulatedCluster cluster, SimulatedMember member, String id) {
        this.cluster = cluster;
        this.member = member;
        this.id = id;
        time = cluster.time;
        inbox = time.new Queue();
        control = time.new Queue();
        stateful = id.startsWith("state");
        number = cluster.ledger.connections.size();
        cluster.ledger.connections.add(this);
        witness = new Witness(toString());
    }

    boolean isAlive() {
        return !member.dead && !left;
    }

    boolean maySend() {
        return connected && !closed && !paused && hasCredit && refusal == null;
    }

    void multicast() {
        multicastsSent++;
        List.of(sent, had, handled).forEach(it -> it.add(number, multicastsSent));
        send(null, false, multicastsSent);
    }

    void multicastOutOfBand() {
        send(null, true, ++outOfBandSent);
    }

    /** Only to a connection that this one has heard from, so that it is clear which should get it. */
    void unicast(Address host) {
        Integer target = heardFrom.get(host);
        if (target != null && cluster.ledger.connections.get(target).isAlive()) {
            send(host, false, unicastsSent.merge(target, 1, Integer::sum), target);
        }
    }

    private void send(Address destination, boolean outOfBand, int count) {
        send(destination, outOfBand, count, -1);
    }

    private void send(Address destination, boolean outOfBand, int count, int target) {
        byte[] payload = ByteBuffer.allocate(PAYLOAD_BYTES)
                .putInt(number)
                .putInt(count)
                .putInt(target)
                .array();
        request(it -> it.send(destination, outOfBand, 1, new ByteArray(payload)));
    }

    /** Gives the application what the node has saved, as a connect does before it joins. */
    SavedHoldings restore() {
        Contents state = member.node.states.get(id);
        Contents handover = member.node.handovers.get(id);
        if (state == null && handover == null) {
            return null;
        }
        if (state != null) {
            take(state.state());
        }
        Stream.of(state, handover).filter(Objects::nonNull).forEach(it -> it.batches()
                .forEach(this::keep));
        return new SavedHoldings(
                state == null ? null : state.holdings(), handover == null ? null : handover.holdings(), bytesOf(spool));
    }

    private static long bytesOf(List<Spooled> batches) {
        return (long) batches.size() * PAYLOAD_BYTES;
    }

    private void take(Updates state) {
        witness.install(state);
        had.addAll(state);
        handled.addAll(state);
    }

    private void keep(Spooled spooled) {
        spool.add(spooled);
        handle(spooled.stream(), spooled.batch());
    }

    private void handle(StreamId stream, StreamBatch batch) {
        if (stream.isMulticast() && !batch.outOfBand()) {
            ByteBuffer payload = payloadOf(batch);
            handled.add(payload.getInt(), payload.getInt());
        }
    }

    private static ByteBuffer payloadOf(StreamBatch batch) {
        ByteArray bytes = batch.payload();
        return ByteBuffer.wrap(bytes.getArray(), bytes.getOffset(), bytes.getLength());
    }

    /** Closes as a container does half of the time: it retires the service first, which may still send. */
    void close() {
        closing = true;
        if (time.chance(0.5)) {
            time.trace(() -> this + " retires");
            request(ServiceRequests::retire);
        } else {
            closeNow();
        }
    }

    private void closeNow() {
        time.trace(() -> this + " closes");
        closed = true;
        member.core.close(id);
    }

    @Override
    public void retired(boolean wantsCheckpoint) {
        later(inbox, () -> {
            checkpoint = wantsCheckpoint ? witness.state() : null;
            later(control, this::closeNow);
        });
    }

    void request(Consumer<ServiceRequests> request) {
        member.core.service(id, this).ifPresent(request);
    }

    private void later(Timeline.Queue queue, Runnable task) {
        Runnable step = queue == inbox ? () -> callbacks.remove().run() : task;
        if (queue == inbox) {
            callbacks.add(task);
        }
        queue.add(
                time.delay(100),
                () -> member.run(() -> {
                    if (!left) {
                        step.run();
                    }
                }));
    }

    private void apply(StreamId stream, StreamBatch batch) {
        if (blocked) {
            throw new AssertionError(this + " got a message between block and unblock");
        }
        ByteBuffer payload = payloadOf(batch);
        int sender = payload.getInt();
        int count = payload.getInt();
        int target = payload.getInt();
        SimulatedService source = cluster.ledger.connections.get(sender);
        time.trace(() -> this + " applies " + count + " from " + source);
        if (batch.outOfBand()) {
            witness.outOfBand(sender, count);
        } else if (stream.isMulticast() && stateful) {
            witness.multicast(sender, count, 1, cluster.ledger.setAside.contains(sender, count - 1));
            had.add(sender, count);
        } else if (stream.isMulticast()) {
            witness.multicast(sender, count, promised.getOrDefault(sender, Integer.MAX_VALUE), mayHaveMissed(source));
        } else if (target == number) {
            witness.unicast(sender, count, mayHaveMissed(source));
        }
        if (stream.isMulticast() && !batch.outOfBand() && (!stateful || source.isAlive())) {
            heardFrom.put(stream.sender(), sender);
        }
        cluster.ledger.delivered++;
        progress++;
    }

    /** What is not a state's update is lost between members that are apart, and to a member that is evicted. */
    boolean mayHaveMissed(SimulatedService sender) {
        return cluster.ledger.wereParted(member, sender.member)
                || sender.alarms.stream().anyMatch(it -> it.startsWith("member " + member + " is silent"));
    }

    @Override
    public StateEndpoint state() {
        return this;
    }

    @Override
    public void connected() {
        connected = true;
        for (Address host : hosts) {
            SimulatedService sender = cluster.member(host).services.get(id);
            if (sender != null) {
                promised.put(sender.number, sender.multicastsSent + 1);
            }
        }
    }

    @Override
    public void left(FinalState last) {
        SavedHoldings saved = last == null ? null : last.toStore();
        left = true;
        member.services.remove(id);
        SimulatedNode node = member.node;
        if (saved != null && saved.state() != null) {
            callbacks.forEach(Runnable::run);
            Updates state = checkpoint != null ? checkpoint : witness.state();
            time.trace(() -> this + " saves " + state + " " + saved);
            node.states.put(
                    id,
                    new Contents(
                            saved.state(), state, select(spool, saved.state().spooled())));
            node.handovers.remove(id);
            node.kept.put(id, had.copy());
            report(StateChange.SAVED, "");
        } else if (saved != null) {
            time.trace(() -> this + " hands over " + saved);
            node.handovers.put(
                    id,
                    new Contents(
                            saved.handover(),
                            null,
                            select(spool, saved.handover().spooled())));
        }
    }

    /** Fails if the core's index names a batch that is not there. */
    private static List<Spooled> select(List<Spooled> from, List<BatchSpan> spans) {
        Map<List<Object>, Spooled> byNumber = new HashMap<>();
        from.forEach(it -> byNumber.put(List.of(it.stream(), it.batch().number()), it));
        return spans.stream()
                .flatMap(span -> LongStream.rangeClosed(span.after() + 1, span.through())
                        .mapToObj(it ->
                                requireNonNull(byNumber.get(List.of(span.stream(), it)), "a batch is not spooled")))
                .toList();
    }

    @Override
    public Address generatedAddress() {
        return number % 2 == 0 ? null : new UUID(0, number);
    }

    @Override
    public long lastViewNumber() {
        return 0;
    }

    @Override
    public void viewChanged(View view, Map<Address, Address> generated) {
        time.trace(() -> this + " sees " + view);
        cluster.ledger.views.check(this, view, generated);
        viewId = view.getViewId();
        List<Address> members = view.getMembers();
        hosts = members;
        later(inbox, () -> heardFrom.entrySet().removeIf(it -> {
            boolean gone = !members.contains(it.getKey());
            if (gone) {
                lastBeforeLeaving.put(it.getValue(), witness.last(it.getValue()));
            }
            return gone;
        }));
    }

    @Override
    public void credit(Address destination, long bytes, boolean congested) {
        cluster.ledger.creditUpdates++;
        if (destination == null) {
            hasCredit = bytes > 0 && !congested;
        }
    }

    @Override
    public void destinationGone(Address destination) {}

    @Override
    public void deliver(BatchDelivery delivery, boolean covered) {
        handle(delivery.stream(), delivery.batch());
        later(inbox, () -> {
            if (!covered) {
                apply(delivery.stream(), delivery.batch());
            }
            request(it -> it.consumed(delivery));
        });
    }

    @Override
    public void stateWanted() {
        ready = false;
    }

    @Override
    public void hold(BatchDelivery delivery) {
        held.add(delivery);
        later(control, () -> request(it -> it.consumed(delivery)));
    }

    @Override
    public void release() {
        time.trace(() -> this + " is ready");
        ready = true;
        List<BatchDelivery> released = held;
        held = new ArrayList<>();
        later(inbox, () -> released.forEach(it -> apply(it.stream(), it.batch())));
    }

    @Override
    public void spool(StreamId stream, StreamBatch batch) {
        keep(new Spooled(stream, batch));
    }

    @Override
    public void defer(BatchDelivery delivery) {
        later(control, () -> request(it -> it.consumed(delivery)));
    }

    @Override
    public void dropSpool(List<BatchSpan> kept) {
        time.trace(() -> this + " drops its spool");
        spool = new ArrayList<>(select(spool, kept));
    }

    @Override
    public void replay(List<BatchSpan> due, List<BatchSpan> covered, boolean recovered) {
        List<Spooled> batches = select(spool, due);
        if (recovered && !due.isEmpty()) {
            report(StateChange.REPLAYED, due.toString());
        }
        later(inbox, () -> batches.stream()
                .filter(it -> !it.batch().outOfBand())
                .forEach(it -> apply(it.stream(), it.batch())));
    }

    @Override
    public void download(MuxFrame.Offer offer, Address provider, long timeoutMillis) {
        long transfer = offer.transfer();
        later(control, () -> {
            SimulatedMember source = cluster.member(provider);
            SimulatedService host = source.isRunning() && source.reaches(member) ? source.services.get(id) : null;
            Contents contents =
                    host == null ? null : host.snapshots.get(new SnapshotRecipient(member.address, transfer));
            if (contents == null) {
                time.after(
                        timeoutMillis, () -> member.run(() -> request(it -> it.transferFailed(transfer, "silence"))));
            } else {
                downloads.put(transfer, contents);
                request(it -> it.downloaded(transfer));
            }
        });
    }

    @Override
    public void absorb(long transfer) {
        downloads.get(transfer).batches().forEach(this::keep);
    }

    @Override
    public void install(long transfer, StateHoldings setAside) {
        Updates state = downloads.get(transfer).state();
        later(inbox, () -> {
            time.trace(() -> this + " installs " + state);
            if (setAside != null) {
                cluster.ledger.setAside.addAll(witness.state());
                report(StateChange.SET_ASIDE, witness.state().toString());
            }
            take(state);
            cluster.ledger.installed++;
            request(it -> it.installed(transfer));
        });
    }

    @Override
    public void abandon(long transfer) {
        downloads.remove(transfer);
    }

    @Override
    public void refuseSends(String reason) {
        refusal = reason;
    }

    @Override
    public void missingHosts(List<String> names) {
        time.trace(() -> this + " misses " + names);
        missing = names;
    }

    @Override
    public void report(StateChange change, String text) {
        time.trace(() -> this + " " + change + " " + text);
        cluster.ledger.changes.merge(change, 1, Integer::sum);
    }

    @Override
    public void suspend(String reason) {
        suspended = true;
    }

    @Override
    public void reinstate() {
        suspended = false;
    }

    @Override
    public void stateFailed(String problem) {
        time.trace(() -> this + " got no state: " + problem);
    }

    @Override
    public void alarm(String text) {
        time.trace(() -> this + " ALARM " + text);
        alarms.add(text);
    }

    @Override
    public void snapshot(SnapshotRecipient recipient, List<BatchSpan> spans, boolean state) {
        List<Spooled> batches = select(spool, spans);
        later(inbox, () -> {
            snapshots.put(recipient, new Contents(null, state ? witness.state() : null, batches));
            request(it -> it.snapshotTaken(recipient, bytesOf(batches) + 1, bytesOf(batches)));
        });
    }

    @Override
    public void discardSnapshot(SnapshotRecipient recipient) {
        snapshots.remove(recipient);
    }

    @Override
    public long progress() {
        return progress;
    }

    @Override
    public void pause(long token) {
        later(control, () -> {
            paused = true;
            request(it -> it.quieted(token, QuiesceLevel.DRAINED));
        });
    }

    @Override
    public void block(long token) {
        later(inbox, () -> {
            blocked = true;
            request(it -> it.quieted(token, QuiesceLevel.BLOCKED));
        });
    }

    @Override
    public void resume(boolean wasBlocked) {
        later(control, () -> paused = false);
        later(inbox, () -> blocked = false);
    }

    @Override
    public String toString() {
        return id + "#" + number + "@" + member;
    }
}
