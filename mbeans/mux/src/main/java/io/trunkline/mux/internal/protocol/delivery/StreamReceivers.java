package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.delivery.EndedStreams.Ending;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamAdmission;
import io.trunkline.mux.internal.wire.StreamBatch;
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
public final class StreamReceivers {
    /** The service as its streams need it. */
    public interface Sink {
        /** Whether batches from this sender may be handed over now. */
        boolean flowing(StreamId stream);

        /** Whether the world is stopped, so that even a dead sender's last batches must wait. */
        boolean blocked();

        boolean congested();

        void accept(BatchDelivery delivery);

        /** The batches that are about to be forgotten here may be lacking on a host. */
        void hostIsOutrun();

        /** Batches of a stream will not come from its sender or from a survivor. */
        void missed(String text);
    }

    private final EndedStreams endings = new EndedStreams();
    private final StreamId own;
    private final MemberContext local;
    private final HostDirectory directory;
    private final Sink sink;

    private final Map<Address, InboundStream> multicasts = new LinkedHashMap<>();
    private final Map<Address, InboundStream> unicasts = new LinkedHashMap<>();
    private final Map<StreamId, LastBatchAgreement> tails = new LinkedHashMap<>();

    public StreamReceivers(StreamId own, MemberContext local, HostDirectory directory, Sink sink) {
        this.own = own;
        this.local = local;
        this.directory = directory;
        this.sink = sink;
    }

    /** Makes the streams match the hosts, and moves on the agreement about those that are over. */
    public void follow(List<ServiceHost> hosts) {
        unicasts.values().removeIf(stream -> !directory.isLive(stream.id));
        for (InboundStream stream : List.copyOf(multicasts.values())) {
            if (!directory.isLive(stream.id)) {
                multicasts.remove(stream.id.sender());
                close(stream);
            }
        }
        for (ServiceHost host : hosts) {
            multicasts.computeIfAbsent(
                    host.member(), unused -> new InboundStream(host.stream(), endings.floor(host.stream())));
        }
        for (LastBatchAgreement tail : tails.values()) {
            tail.follow(directory.scope(own.service()));
            if (tail.advance()) {
                endings.add(tail.stream.id, tail.ending());
                if (tail.behind()) {
                    sink.missed("the last messages from " + tail.stream.id.sender()
                            + " were missed, and no survivor has them any more");
                }
            }
        }
        tails.values().removeIf(LastBatchAgreement::isDone);
    }

    private void close(InboundStream stream) {
        if (!sink.blocked()) {
            handOver(stream);
        }
        if (stream.complete) {
            endings.add(stream.id, Ending.of(stream));
        } else {
            tails.put(stream.id, new LastBatchAgreement(stream, local));
        }
    }

    /**
     * At a merge, breaks off every stream that does not simply go on, with no agreement on its end. Returns a digest of
     * where they stood, which differs between hosts that may have delivered differently.
     */
    public long breakOff(Set<Address> stayed) {
        List<InboundStream> broken = new ArrayList<>();
        tails.values().stream().filter(LastBatchAgreement::isOpen).forEach(tail -> broken.add(tail.stream));
        tails.clear();
        multicasts.values().stream()
                .filter(it -> !stayed.contains(it.id.sender()))
                .forEach(broken::add);
        multicasts.keySet().retainAll(stayed);
        unicasts.keySet().retainAll(stayed);
        long digest = 0;
        for (InboundStream stream : broken) {
            endings.add(stream.id, Ending.of(stream));
            digest += MemberContext.mix(stream.id.incarnation(), stream.id.sender(), stream.position);
        }
        endings.revive(member -> local.view.containsMember(member) && !stayed.contains(member));
        return digest;
    }

    private @Nullable InboundStream live(StreamId id) {
        if (id.isMulticast()) {
            InboundStream stream = multicasts.get(id.sender());
            return stream != null && stream.id.equals(id) ? stream : null;
        }
        InboundStream stream = unicasts.get(id.sender());
        if (!directory.isLive(id) || (stream != null && stream.id.lane() > id.lane())) {
            return null;
        }
        if (stream == null || !stream.id.equals(id)) {
            stream = new InboundStream(id, 0);
            unicasts.put(id.sender(), stream);
        }
        return stream;
    }

    public void receive(MuxFrame.Data data) {
        InboundStream stream = live(data.stream());
        if (stream != null) {
            // Room for all that a sender may keep for us while we are silent.
            stream.offer(data.batch(), local.limits.retentionBytes() + local.limits.windowBytes());
            dropStable(stream, data.stable(), data.common());
            flow(stream);
        }
    }

    private void dropStable(InboundStream stream, long stable, long common) {
        stream.noteStable(stable, common);
        if (stream.outrunsAHost()) {
            sink.hostIsOutrun();
        }
        stream.retained.dropThrough(stable);
    }

    /** Returns whether the status admits this host. */
    public boolean receive(MuxFrame.Status status) {
        InboundStream stream = live(status.stream());
        if (stream == null) {
            return false;
        }
        long epochBefore = stream.epoch;
        for (StreamAdmission admission : status.admissions()) {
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
        MuxFrame resend = stream.gapBelow(status.last(), local.ticks);
        if (resend != null) {
            local.send(stream.id.sender(), resend);
        }
        return stream.epoch != epochBefore;
    }

    private void admit(InboundStream stream, StreamAdmission admission) {
        if (admission.base() > stream.position && stream.admitted()) {
            sink.missed("messages from " + stream.id.sender() + " were missed while this member was unresponsive");
        }
        stream.admit(admission);
    }

    public void receive(MuxFrame.End end) {
        InboundStream stream = live(end.stream());
        if (stream != null && stream.admitted() && stream.position == end.last()) {
            stream.complete = true;
        }
    }

    /** Answers only once the stream is over here too, since until then more of it may arrive. */
    public void receive(Address member, MuxFrame.TailQuery query) {
        StreamId id = query.stream();
        Ending ending = endings.get(id);
        if (ending == null) {
            tails.computeIfAbsent(id, unused -> new LastBatchAgreement(new InboundStream(id, 0), local))
                    .follow(query.scope());
        }
        LastBatchAgreement tail = tails.get(id);
        if (tail != null) {
            local.send(member, tail.report());
        } else if (ending != null) {
            local.send(
                    member,
                    new MuxFrame.TailReport(
                            id, query.scope(), ending.admitted(), false, ending.base(), ending.last(), ending.last()));
        }
    }

    public void receiveAboutTail(Address member, MuxFrame.OnStream frame) {
        LastBatchAgreement tail = tails.get(frame.stream());
        if (tail == null) {
            return;
        }
        if (frame instanceof MuxFrame.TailReport report) {
            tail.receive(member, report);
        } else if (frame instanceof MuxFrame.TailRequest request) {
            tail.forward(member, request);
        } else if (frame instanceof MuxFrame.Forward forward && tail.accepts(forward) && !sink.blocked()) {
            tail.stream.offer(forward.batch(), Long.MAX_VALUE);
            handOver(tail.stream);
        }
    }

    public void tick() {
        if (local.repeatDue()) {
            tails.values().forEach(LastBatchAgreement::ask);
        }
    }

    private void flow(InboundStream stream) {
        if (sink.flowing(stream.id)) {
            handOver(stream);
        }
    }

    public void flowAll() {
        multicasts.values().forEach(this::flow);
        unicasts.values().forEach(this::flow);
    }

    private void handOver(InboundStream stream) {
        for (StreamBatch batch = stream.next(); batch != null; batch = stream.next()) {
            sink.accept(new BatchDelivery(stream, batch));
        }
    }

    public void consumed(BatchDelivery delivery) {
        InboundStream stream = delivery.source();
        stream.backlogBytes -= delivery.batch().weight();
        stream.consumedSinceAck += delivery.batch().weight();
        if (stream.consumedSinceAck >= local.limits.windowBytes() / 4 && directory.isLive(stream.id)) {
            acknowledge(stream);
        }
    }

    private void acknowledge(InboundStream stream) {
        stream.consumedSinceAck = 0;
        local.send(
                stream.id.sender(),
                new MuxFrame.Ack(
                        stream.id,
                        own.incarnation(),
                        local.nextSerial(),
                        stream.epoch,
                        stream.position,
                        stream.backlogBytes,
                        sink.congested()));
    }

    public void acknowledgeAll() {
        multicasts.values().forEach(this::acknowledge);
        unicasts.values().forEach(this::acknowledge);
    }

    /** The multicast streams of the present hosts. */
    public Collection<InboundStream> live() {
        return multicasts.values();
    }

    /** Whether the stream is live, or has ended lately. */
    public boolean knows(StreamId stream) {
        return directory.isLive(stream) || tails.containsKey(stream) || endings.get(stream) != null;
    }

    public boolean admittedBy(Address member) {
        InboundStream stream = multicasts.get(member);
        return stream == null || stream.admitted();
    }

    /** Whether a sender has gone whose last batch is still in question here. */
    public boolean closing() {
        return tails.values().stream().anyMatch(LastBatchAgreement::isOpen);
    }

    /** Whether a sender has gone whose last batch is still in question anywhere. */
    public boolean lingering() {
        return !tails.isEmpty();
    }

    /** Whether every host is known, has admitted this one, and no departure is in question. */
    public boolean isSteady() {
        return !closing()
                && directory.allCurrent()
                && multicasts.values().stream().allMatch(InboundStream::admitted);
    }

    /** The multicasts that were handed over here, and that some host may not have received. */
    public void forEachUnstable(BiConsumer<StreamId, StreamBatch> action) {
        Stream.concat(multicasts.values().stream(), tails.values().stream().map(tail -> tail.stream))
                .forEach(stream -> stream.retained.forEach(batch -> action.accept(stream.id, batch)));
    }
}
