package io.trunkline.mux.internal.protocol.delivery;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.delivery.EndedStreams.Ending;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamBatch;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The survivors' agreement on the last batch of a stream whose sender has gone. Each asks every member what it has, and
 * takes what it lacks from one that has more. Reports and forwarded batches count only within one scope (view and
 * hosts), so no batch can slip in from a holder that the others no longer ask. Survivors can still differ
 * after a merge during the exchange, or if none has the batches between an older host's last and a new host's first.
 */
final class LastBatchAgreement {
    final InboundStream stream;
    private final MemberContext local;
    private final Map<Address, MuxFrame.TailReport> reports = new HashMap<>();
    private long scope;
    private long requestedAfter = -1;
    private boolean open = true;

    LastBatchAgreement(InboundStream stream, MemberContext local) {
        this.stream = stream;
        this.local = local;
        stream.dropEarlyThrough(Long.MAX_VALUE);
    }

    void follow(long currentScope) {
        if (scope != currentScope) {
            scope = currentScope;
            reports.clear();
            ask();
        }
    }

    void ask() {
        requestedAfter = -1;
        local.sendToAll(new MuxFrame.TailQuery(stream.id, scope));
    }

    void receive(Address member, MuxFrame.TailReport report) {
        if (report.scope() == scope) {
            reports.put(member, report);
        }
    }

    /** Returns whether the batch is the one that was missing. */
    boolean accepts(MuxFrame.Forward forward) {
        return open && forward.scope() == scope && forward.batch().number() == stream.position + 1;
    }

    void forward(Address member, MuxFrame.TailRequest request) {
        if (request.scope() == scope) {
            for (StreamBatch batch : stream.retained.repair(request.after(), Long.MAX_VALUE)) {
                local.send(member, new MuxFrame.Forward(stream.id, scope, batch));
            }
        }
    }

    MuxFrame.TailReport report() {
        long kept = stream.position - stream.retained.size();
        return new MuxFrame.TailReport(stream.id, scope, stream.admitted(), open, stream.base, kept, stream.position);
    }

    boolean isOpen() {
        return open;
    }

    /** Fetches what is missing, and returns true the one time that nothing more can be had. */
    boolean advance() {
        if (!open || !allReported()) {
            return false;
        }
        Address holder = stream.admitted() ? holderAfter(stream.position) : null;
        if (holder == null) {
            open = false;
            return true;
        }
        if (requestedAfter < 0) {
            requestedAfter = stream.position;
            local.send(holder, new MuxFrame.TailRequest(stream.id, scope, stream.position));
        }
        return false;
    }

    /** Whether nobody can still need what is kept here. */
    boolean isDone() {
        return !open && allReported() && reports.values().stream().noneMatch(MuxFrame.TailReport::open);
    }

    private boolean allReported() {
        return reports.size() == local.view.size();
    }

    private @Nullable Address holderAfter(long number) {
        for (Address member : local.view) {
            MuxFrame.TailReport report = reports.get(member);
            if (report != null && report.admitted() && report.kept() <= number && number < report.high()) {
                return member;
            }
        }
        return null;
    }

    /** The last batch that the reporter will have in the end. */
    private long reach(MuxFrame.TailReport report) {
        long number = report.high();
        for (Address holder = report.open() ? holderAfter(number) : null;
                holder != null;
                holder = holderAfter(number)) {
            number = requireNonNull(reports.get(holder)).high();
        }
        return number;
    }

    private Stream<MuxFrame.TailReport> participants() {
        return reports.values().stream().filter(MuxFrame.TailReport::admitted);
    }

    /** Whether another host ends with batches that this one cannot get. */
    boolean behind() {
        return stream.admitted() && participants().anyMatch(report -> reach(report) > stream.position);
    }

    Ending ending() {
        long last = participants().mapToLong(this::reach).max().orElse(0);
        return stream.admitted() ? Ending.of(stream) : new Ending(false, last, last);
    }
}
