package io.trunkline.mux.internal.wire;

import java.util.List;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Everything that travels between multiplexers. JGroups loses messages around a merge, so all but the {@link Direct}
 * ones are repeated until they have had their effect, and may arrive twice or out of order.
 */
public sealed interface MuxFrame {
    /** A frame that concerns one service's streams. */
    sealed interface OnStream extends MuxFrame {
        StreamId stream();
    }

    /** A frame that goes straight to a service, on JGroups' own reliability. */
    sealed interface Direct extends MuxFrame {
        String service();
    }

    /** The services a member runs: all of them if {@code whole}, else the changes since the version before. */
    record Announce(
            ViewId view,
            long version,
            boolean whole,
            MemberStatus memberStatus,
            List<ServiceHosting> hosted,
            List<String> removed)
            implements MuxFrame {}

    /** The version of the addressee's announcement that the sender knows, and the version of its own. */
    record AnnounceAck(ViewId view, long known, long own) implements MuxFrame {}

    /** Asks every member to check on one that has stayed silent until its retained messages reached the cap. */
    record Doubt(Address member) implements MuxFrame {}

    /**
     * A batch from its sender. Every receiver has the batches through {@code stable}.
     *
     * @param common falls behind {@code stable} while a host is missing, which tells receivers to spool
     */
    record Data(StreamId stream, long stable, long common, StreamBatch batch) implements OnStream {}

    /** Where a stream stands, with the admissions not yet acknowledged. Every receiver answers with an ack. */
    record Status(StreamId stream, ViewId view, long last, long stable, long common, List<StreamAdmission> admissions)
            implements OnStream {}

    /**
     * What a receiver has, and how much of that its service has yet to consume.
     *
     * @param serial orders the acks of one member
     * @param epoch of the admission in force, or 0 if it has none
     * @param congested asks senders to pause while the receiver's callbacks are sending on overdraft
     */
    record Ack(
            StreamId stream,
            long receiverIncarnation,
            long serial,
            long epoch,
            long received,
            long backlogBytes,
            boolean congested)
            implements OnStream {}

    /** Asks a sender for the batches above {@code after}, through {@code through}. */
    record Resend(StreamId stream, long after, long through) implements OnStream {}

    /** The stream is complete, and every receiver has all of it. */
    record End(StreamId stream, long last) implements OnStream {}

    /** Asks every member what it has of a stream whose sender has gone; {@code scope} is a digest of who may have it. */
    record TailQuery(StreamId stream, long scope) implements OnStream {}

    /**
     * A member has received batches {@code (base, high]}, and can still forward {@code (kept, high]}.
     *
     * @param admitted false if it has had no part in the stream
     * @param open whether it has yet to settle on the last batch
     */
    record TailReport(StreamId stream, long scope, boolean admitted, boolean open, long base, long kept, long high)
            implements OnStream {}

    /** Asks a survivor for the batches above {@code after}. */
    record TailRequest(StreamId stream, long scope, long after) implements OnStream {}

    /** A batch whose sender has gone. */
    record Forward(StreamId stream, long scope, StreamBatch batch) implements OnStream {}

    /**
     * Where a host or a spectator stands in the agreement on view ids.
     *
     * @param serial orders the reports of one member
     * @param hosts a digest of the hosts that it has derived
     * @param due whether it needs a new view of them
     * @param interim digests of the views that it needs numbers for before that one
     * @param latest the last view that it has published
     */
    record ViewReport(
            StreamId stream,
            long serial,
            boolean wantsAnswer,
            long hosts,
            boolean due,
            List<Long> interim,
            NumberedView latest)
            implements OnStream {}

    /** Opens a flush round for the named services. */
    record FlushRequest(long round, List<String> services) implements MuxFrame {}

    /** A member's last-sent numbers when it heard of the round. */
    record Mark(long round, List<StreamPosition> sent) implements MuxFrame {}

    /** Asks a host what it has, and tells it who is missing. */
    record Compare(String service, long serial, long scope, List<HostAbsence> absences) implements MuxFrame {}

    /**
     * The answer to the {@link Compare} of that serial.
     *
     * @param followed the streams of present hosts that it has without a gap
     * @param fetching whether it is about to have more
     * @param staying whether it has not begun to leave
     */
    record Summary(
            String service,
            long serial,
            StateHoldings holdings,
            List<StreamId> followed,
            boolean ready,
            boolean fetching,
            boolean staying)
            implements MuxFrame {}

    /**
     * Asks for the spooled batches that are not in {@code has}, and with {@code state} for a snapshot that reaches {@code
     * needed}. Repeated for as long as the transfer lives.
     */
    record Fetch(
            String service, long transfer, ViewId view, boolean state, List<StreamPosition> needed, List<BatchSpan> has)
            implements MuxFrame {}

    /** The snapshot is on its way; {@code progress} rises while the provider works. */
    record Preparing(long transfer, long progress) implements MuxFrame {}

    /** The transfer can be pulled: {@code spoolBytes} of batches, then the snapshot if one was asked for. */
    record Offer(long transfer, long bytes, long spoolBytes, StateHoldings holdings) implements MuxFrame {}

    /** No snapshot will come: it failed with {@code problem}, or the host no longer has state to give. */
    record Refusal(long transfer, @Nullable String problem) implements MuxFrame {}

    /** The joiner needs the snapshot no longer. */
    record Finished(String service, long transfer) implements MuxFrame {}

    /** Asks for part of a snapshot. */
    record Pull(String service, long transfer, long offset, int length) implements Direct {}

    /** Part of a snapshot. */
    record Chunk(String service, long transfer, long offset, ByteArray bytes) implements Direct {}

    /** The answer to a call, which bypasses credit and the inbox. */
    record Reply(String service, ByteArray message) implements Direct {}

    /** Asks for a level of quiet and renews the lease on it. */
    record Quiesce(long id, QuiesceLevel level) implements MuxFrame {}

    /** The level of quiet that a member has reached. */
    record Quiesced(long id, ViewId view, QuiesceLevel level) implements MuxFrame {}
}
