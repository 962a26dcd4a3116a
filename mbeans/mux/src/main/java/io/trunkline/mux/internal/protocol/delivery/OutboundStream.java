package io.trunkline.mux.internal.protocol.delivery;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamAdmission;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** The sending end of a stream: its numbers, what each receiver has of it, and the credit that leaves. */
public final class OutboundStream {
    private static final long UNKNOWN = -1;

    /** The hosts that a stream does not wait for. */
    public interface Absentees {
        boolean any();

        /** The member will not get some batches from their sender. */
        void evicted(Address member);
    }

    /** One receiver's place. Until a member has said what it runs, a cursor keeps a place for it. */
    private static final class Cursor {
        final long epoch;
        final long base;
        final boolean merged;
        final long announcement;
        long incarnation;
        long received;
        long backlogBytes;
        long ackSerial;
        boolean confirmed;
        boolean congested;

        Cursor(long epoch, long base, boolean merged, long announcement, long incarnation) {
            this.epoch = epoch;
            this.base = base;
            this.merged = merged;
            this.announcement = announcement;
            this.incarnation = incarnation;
            received = base;
        }
    }

    final StreamId id;
    private final @Nullable Address destination;
    private final MemberContext local;
    private final HostDirectory directory;
    private final SenderEndpoint endpoint;
    private final Absentees absentees;
    private final Map<Address, Cursor> cursors = new LinkedHashMap<>();
    private final RetainedBatches retained = new RetainedBatches();
    private long last;
    private long stable;
    private long common;
    private long advertisedStable;
    private long advertisedCommon;
    private long credit;

    OutboundStream(
            StreamId id,
            @Nullable Address destination,
            MemberContext local,
            HostDirectory directory,
            SenderEndpoint endpoint,
            Absentees absentees) {
        this.absentees = absentees;
        this.id = id;
        this.destination = destination;
        this.local = local;
        this.directory = directory;
        this.endpoint = endpoint;
    }

    public long last() {
        return last;
    }

    void send(boolean outOfBand, int messages, ByteArray payload) {
        var batch = new StreamBatch(++last, outOfBand, messages, payload);
        retained.add(batch);
        local.retainedBytes += batch.weight();
        advertisedStable = stable;
        advertisedCommon = common;
        emit(new MuxFrame.Data(id, stable, common, batch));
        if (local.retainedBytes > local.limits.retentionBytes()) {
            evictSilent();
        }
        recount();
    }

    private void emit(MuxFrame frame) {
        if (destination == null) {
            local.sendToAll(frame);
        } else {
            local.send(destination, frame);
        }
    }

    /** A receiver that is admitted again further on sees the gap, and fetches state if it has any. */
    private void evictSilent() {
        for (Address member : List.copyOf(cursors.keySet())) {
            Cursor cursor = requireNonNull(cursors.get(member));
            if (directory.silent(member) && retained.bytesAbove(cursor.received) > 2 * local.limits.windowBytes()) {
                absentees.evicted(member);
                admit(member, cursor.incarnation, false);
                endpoint.alarm(
                        "member " + member + " is silent, and the messages kept for it have reached RetentionBytes ("
                                + local.limits.retentionBytes() + "); it is excluded");
                local.sendToAll(new MuxFrame.Doubt(member));
            }
        }
    }

    private void admit(Address member, long incarnation, boolean merged) {
        cursors.put(member, new Cursor(local.nextSerial(), last, merged, directory.nextVersion(), incarnation));
    }

    /** Keeps everything from here on for a member that may turn out to host the service. */
    void reserve(Address member, boolean merged) {
        admit(member, UNKNOWN, merged);
    }

    /** Makes the receivers match the hosts. */
    void follow(List<ServiceHost> hosts) {
        boolean admitted = false;
        Set<Address> members = new HashSet<>();
        for (ServiceHost host : hosts) {
            members.add(host.member());
            long incarnation = host.hosting().incarnation();
            Cursor cursor = cursors.get(host.member());
            if (cursor != null && cursor.incarnation == incarnation) {
                continue;
            }
            admitted = true;
            if (cursor != null && cursor.incarnation == UNKNOWN) {
                cursor.incarnation = incarnation;
            } else {
                admit(host.member(), incarnation, false);
            }
        }
        cursors.entrySet().removeIf(it -> !members.contains(it.getKey()) && !undecided(it.getKey(), it.getValue()));
        recount();
        if (admitted) {
            sendStatus();
        }
    }

    private boolean undecided(Address member, Cursor cursor) {
        return cursor.incarnation == UNKNOWN
                && local.view.containsMember(member)
                && !directory.inStep(member, cursor.announcement);
    }

    /** Returns whether the ack confirms an admission. */
    public boolean receive(Address member, MuxFrame.Ack ack) {
        Cursor cursor = cursors.get(member);
        if (cursor == null || cursor.incarnation != ack.receiverIncarnation() || ack.serial() <= cursor.ackSerial) {
            return false;
        }
        cursor.ackSerial = ack.serial();
        if (ack.epoch() != cursor.epoch) {
            if (cursor.confirmed) {
                // The receiver dropped us in a partition that we did not notice.
                absentees.evicted(member);
                admit(member, cursor.incarnation, false);
                recount();
            }
            return false;
        }
        boolean first = !cursor.confirmed;
        cursor.confirmed = true;
        cursor.received = Math.max(cursor.received, Math.min(ack.received(), last));
        cursor.backlogBytes = ack.backlogBytes();
        cursor.congested = ack.congested();
        recount();
        return first;
    }

    public void resend(Address member, MuxFrame.Resend request) {
        if (cursors.containsKey(member)) {
            for (StreamBatch batch : retained.repair(request.after(), request.through())) {
                local.send(member, new MuxFrame.Data(id, stable, common, batch));
            }
        }
    }

    /** Probes the receivers for as long as anything is open. The probes also reveal gaps and silence. */
    public void tick() {
        followStable();
        boolean open = advertisedStable < stable || advertisedCommon < common;
        for (Map.Entry<Address, Cursor> it : cursors.entrySet()) {
            Cursor cursor = it.getValue();
            if (!cursor.confirmed || cursor.congested || unconsumed(cursor) > 0) {
                open = true;
                directory.expect(it.getKey());
            }
        }
        if (open) {
            recount();
            sendStatus();
        }
    }

    public void sendStatus() {
        List<StreamAdmission> admissions = new ArrayList<>();
        cursors.forEach((member, cursor) -> {
            if (!cursor.confirmed && cursor.incarnation != UNKNOWN) {
                admissions.add(
                        new StreamAdmission(member, cursor.incarnation, cursor.epoch, cursor.base, cursor.merged));
            }
        });
        advertisedStable = stable;
        advertisedCommon = common;
        emit(new MuxFrame.Status(id, local.view.getViewId(), last, stable, common, admissions));
    }

    private long unconsumed(Cursor cursor) {
        return retained.bytesAbove(cursor.received) + cursor.backlogBytes;
    }

    private void recount() {
        long everyoneHas = last;
        long mostUnconsumed = 0;
        boolean congested = false;
        for (Map.Entry<Address, Cursor> it : cursors.entrySet()) {
            Cursor cursor = it.getValue();
            everyoneHas = Math.min(everyoneHas, cursor.received);
            if (!directory.silent(it.getKey())) {
                mostUnconsumed = Math.max(mostUnconsumed, unconsumed(cursor));
                congested |= cursor.congested;
            }
        }
        stable = everyoneHas;
        followStable();
        dropThrough(stable);
        credit = local.limits.windowBytes() - mostUnconsumed;
        endpoint.credit(destination, credit, congested);
    }

    private void followStable() {
        if (destination != null || !absentees.any()) {
            common = stable;
        }
    }

    /** The batches that some receiver, which may be this host, has not acknowledged. */
    public void forEachUnstable(Consumer<StreamBatch> action) {
        retained.forEach(action);
    }

    private void dropThrough(long number) {
        local.retainedBytes -= retained.bytes();
        retained.dropThrough(number);
        local.retainedBytes += retained.bytes();
    }

    public void close() {
        dropThrough(last);
    }

    public boolean overdrawn() {
        return credit < -local.limits.windowBytes();
    }

    public boolean allReceived() {
        return stable == last;
    }

    /** Whether only silent members lack a batch. */
    public boolean receivedByAllThatAnswer() {
        return cursors.entrySet().stream()
                .allMatch(it -> it.getValue().received == last || directory.silent(it.getKey()));
    }

    public boolean allConsumed() {
        return cursors.values().stream().allMatch(cursor -> unconsumed(cursor) == 0);
    }

    /** Whether the member has confirmed its admission, or is known to need none. */
    public boolean settledWith(Address member) {
        Cursor cursor = cursors.get(member);
        return cursor == null || cursor.confirmed;
    }

    public boolean keepsPlaces() {
        return cursors.values().stream().anyMatch(cursor -> cursor.incarnation == UNKNOWN);
    }
}
