package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Admission;
import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** One service's incoming streams, from their admission to the agreement on their end. */
final class Receivers {
    /** The service as its streams need it. */
    interface Sink {
        /** Whether batches from this sender may be handed over now. */
        boolean flowing(StreamId stream);

        /** Whether the world is stopped, so that even a dead sender's last batches must wait. */
        boolean blocked();

        boolean congested();

        void accept(Delivery delivery);

        /** The batches that are about to be forgotten here may be lacking on a host. */
        void hostIsOutrun();

        /** Batches of a stream will not come from its sender or from a survivor. */
        void missed(String text);
    }

    private final Endings endings = new Endings();
    private final StreamId own;
    private final Local local;
    private final Roster roster;
    private final Sink sink;

    private final Map<Address, Inbound> multicasts = new LinkedHashMap<>();
    private final Map<Address, Inbound> unicasts = new LinkedHashMap<>();
    private final Map<StreamId, Tail> tails = new LinkedHashMap<>();

    Receivers(StreamId own, Local local, Roster roster, Sink sink) {
        this.own = own;
        this.local = local;
        this.roster = roster;
        this.sink = sink;
    }

    /** Makes the streams match the hosts, and moves on the agreement about those that are over. */
    void follow(List<Host> hosts) {
        unicasts.values().removeIf(stream -> !roster.isLive(stream.id));
        for (Inbound stream : List.copyOf(multicasts.values())) {
            if (!roster.isLive(stream.id)) {
                multicasts.remove(stream.id.sender());
                close(stream);
            }
        }
        for (Host host : hosts) {
            multicasts.computeIfAbsent(
                    host.member(), unused -> new Inbound(host.stream(), endings.floor(host.stream())));
        }
        for (Tail tail : tails.values()) {
            tail.follow(roster.scope(own.service()));
            if (tail.advance()) {
                endings.add(tail.stream.id, tail.ending());
                if (tail.behind()) {
                    sink.missed("the last messages from " + tail.stream.id.sender()
                            + " were missed, and no survivor has them any more");
                }
            }
        }
        tails.values().removeIf(Tail::isDone);
    }

    private void close(Inbound stream) {
        if (!sink.blocked()) {
            handOver(stream);
        }
        if (stream.complete) {
            endings.add(stream.id, Ending.of(stream));
        } else {
            tails.put(stream.id, new Tail(stream, local));
        }
    }

    /**
     * At a merge, breaks off every stream that does not simply go on, with no agreement on its end. Returns a digest of
     * where they stood, which differs between hosts that may have delivered differently.
     */
    long breakOff(Set<Address> stayed) {
        List<Inbound> broken = new ArrayList<>();
        tails.values().stream().filter(Tail::isOpen).forEach(tail -> broken.add(tail.stream));
        tails.clear();
        multicasts.values().stream()
                .filter(it -> !stayed.contains(it.id.sender()))
                .forEach(broken::add);
        multicasts.keySet().retainAll(stayed);
        unicasts.keySet().retainAll(stayed);
        long digest = 0;
        for (Inbound stream : broken) {
            endings.add(stream.id, Ending.of(stream));
            digest += Local.mix(stream.id.incarnation(), stream.id.sender(), stream.position);
        }
        endings.revive(member -> local.view.containsMember(member) && !stayed.contains(member));
        return digest;
    }

    private @Nullable Inbound live(StreamId id) {
        if (id.isMulticast()) {
            Inbound stream = multicasts.get(id.sender());
            return stream != null && stream.id.equals(id) ? stream : null;
        }
        Inbound stream = unicasts.get(id.sender());
        if (!roster.isLive(id) || (stream != null && stream.id.lane() > id.lane())) {
            return null;
        }
        if (stream == null || !stream.id.equals(id)) {
            stream = new Inbound(id, 0);
            unicasts.put(id.sender(), stream);
        }
        return stream;
    }

    void receive(Frame.Data data) {
        Inbound stream = live(data.stream());
        if (stream != null) {
            stream.offer(data.batch(), mostWaitingBytes());
            dropStable(stream, data.stable(), data.common());
            flow(stream);
        }
    }

    private void dropStable(Inbound stream, long stable, long common) {
        stream.noteStable(stable, common);
        if (stream.outrunsAHost()) {
            sink.hostIsOutrun();
        }
        stream.retained.dropThrough(stable);
    }

    /** Room for all that a sender may keep for us while we are silent. */
    private long mostWaitingBytes() {
        return local.limits.retentionBytes() + local.limits.windowBytes();
    }

    /** Returns whether the status admits this host. */
    boolean receive(Frame.Status status) {
        Inbound stream = live(status.stream());
        if (stream == null) {
            return false;
        }
        long epochBefore = stream.epoch;
        for (Admission admission : status.admissions()) {
            if (admission.receiver().equals(local.self)
                    && admission.receiverIncarnation() == own.incarnation()
                    && admission.epoch() > stream.epoch
                    && local.inView(status.view())) {
                admit(stream, admission);
            }
        }
        dropStable(stream, status.stable(), status.common());
        flow(stream);
        acknowledge(stream);
        Frame resend = stream.gapBelow(status.last(), local.ticks);
        if (resend != null) {
            local.send(stream.id.sender(), resend);
        }
        return stream.epoch != epochBefore;
    }

    private void admit(Inbound stream, Admission admission) {
        if (admission.base() > stream.position && stream.admitted()) {
            sink.missed("messages from " + stream.id.sender() + " were missed while this member was unresponsive");
        }
        stream.admit(admission);
    }

    void receive(Frame.End end) {
        Inbound stream = live(end.stream());
        if (stream != null && stream.admitted() && stream.position == end.last()) {
            stream.complete = true;
        }
    }

    /** Answers only once the stream is over here too, since until then more of it may arrive. */
    void receive(Address member, Frame.TailQuery query) {
        StreamId id = query.stream();
        Ending ending = endings.get(id);
        if (ending == null) {
            tails.computeIfAbsent(id, unused -> new Tail(new Inbound(id, 0), local))
                    .follow(query.scope());
        }
        Tail tail = tails.get(id);
        if (tail != null) {
            local.send(member, tail.report());
        } else if (ending != null) {
            local.send(
                    member,
                    new Frame.TailReport(
                            id, query.scope(), ending.admitted(), false, ending.base(), ending.last(), ending.last()));
        }
    }

    void receiveAboutTail(Address member, Frame.OnStream frame) {
        Tail tail = tails.get(frame.stream());
        if (tail == null) {
            return;
        }
        if (frame instanceof Frame.TailReport report) {
            tail.receive(member, report);
        } else if (frame instanceof Frame.TailRequest request) {
            tail.forward(member, request);
        } else if (frame instanceof Frame.Forward forward && tail.accepts(forward) && !sink.blocked()) {
            tail.stream.offer(forward.batch(), Long.MAX_VALUE);
            handOver(tail.stream);
        }
    }

    void tick() {
        if (local.repeatDue()) {
            tails.values().forEach(Tail::ask);
        }
    }

    private void flow(Inbound stream) {
        if (sink.flowing(stream.id)) {
            handOver(stream);
        }
    }

    void flowAll() {
        multicasts.values().forEach(this::flow);
        unicasts.values().forEach(this::flow);
    }

    private void handOver(Inbound stream) {
        for (Batch batch = stream.next(); batch != null; batch = stream.next()) {
            sink.accept(new Delivery(stream, batch));
        }
    }

    void consumed(Delivery delivery) {
        Inbound stream = delivery.source;
        stream.backlogBytes -= delivery.batch().weight();
        stream.consumedSinceAck += delivery.batch().weight();
        if (stream.consumedSinceAck >= local.limits.windowBytes() / 4 && roster.isLive(stream.id)) {
            acknowledge(stream);
        }
    }

    private void acknowledge(Inbound stream) {
        stream.consumedSinceAck = 0;
        local.send(
                stream.id.sender(),
                new Frame.Ack(
                        stream.id,
                        own.incarnation(),
                        local.nextSerial(),
                        stream.epoch,
                        stream.position,
                        stream.backlogBytes,
                        sink.congested()));
    }

    void acknowledgeAll() {
        multicasts.values().forEach(this::acknowledge);
        unicasts.values().forEach(this::acknowledge);
    }

    /** The multicast streams of the present hosts. */
    Collection<Inbound> live() {
        return multicasts.values();
    }

    /** Whether the stream is live, or has ended lately. */
    boolean knows(StreamId stream) {
        return roster.isLive(stream) || tails.containsKey(stream) || endings.get(stream) != null;
    }

    boolean admittedBy(Address member) {
        Inbound stream = multicasts.get(member);
        return stream == null || stream.admitted();
    }

    /** Whether a sender has gone whose last batch is still in question here. */
    boolean closing() {
        return tails.values().stream().anyMatch(Tail::isOpen);
    }

    /** Whether a sender has gone whose last batch is still in question anywhere. */
    boolean lingering() {
        return !tails.isEmpty();
    }

    /** Whether every host is known, has admitted this one, and no departure is in question. */
    boolean isSteady() {
        return !closing() && roster.allCurrent() && multicasts.values().stream().allMatch(Inbound::admitted);
    }

    /** The multicasts that were handed over here, and that some host may not have received. */
    void forEachUnstable(BiConsumer<StreamId, Batch> action) {
        Stream.concat(multicasts.values().stream(), tails.values().stream().map(tail -> tail.stream))
                .forEach(stream -> stream.retained.forEach(batch -> action.accept(stream.id, batch)));
    }
}
