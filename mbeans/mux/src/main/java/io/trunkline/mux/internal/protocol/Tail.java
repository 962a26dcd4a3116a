package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Frame;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The survivors' agreement on the last batch of a stream whose sender has gone. Each asks every member what it has, and
 * takes what it lacks from one that has more. Reports and forwarded batches count only within one scope (view and
 * hosts), so no batch can slip in from a holder that the others no longer ask.
 */
final class Tail {
    final Inbound stream;
    private final Local local;
    private final Map<Address, Frame.TailReport> reports = new HashMap<>();
    private long scope;
    private long requestedAfter = -1;
    private boolean open = true;

    Tail(Inbound stream, Local local) {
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
        local.sendToAll(new Frame.TailQuery(stream.id, scope));
    }

    void receive(Address member, Frame.TailReport report) {
        if (report.scope() == scope) {
            reports.put(member, report);
        }
    }

    /** Returns whether the batch is the one that was missing. */
    boolean accepts(Frame.Forward forward) {
        return open && forward.scope() == scope && forward.batch().number() == stream.position + 1;
    }

    void forward(Address member, Frame.TailRequest request) {
        if (request.scope() == scope) {
            for (Batch batch : stream.retained.repair(request.after(), Long.MAX_VALUE)) {
                local.send(member, new Frame.Forward(stream.id, scope, batch));
            }
        }
    }

    Frame.TailReport report() {
        long kept = stream.position - stream.retained.size();
        return new Frame.TailReport(stream.id, scope, stream.admitted(), open, stream.base, kept, stream.position);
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
            local.send(holder, new Frame.TailRequest(stream.id, scope, stream.position));
        }
        return false;
    }

    /** Whether nobody can still need what is kept here. */
    boolean isDone() {
        return !open && allReported() && reports.values().stream().noneMatch(Frame.TailReport::open);
    }

    private boolean allReported() {
        return reports.size() == local.view.size();
    }

    private @Nullable Address holderAfter(long number) {
        for (Address member : local.view) {
            Frame.TailReport report = reports.get(member);
            if (report != null && report.admitted() && report.kept() <= number && number < report.high()) {
                return member;
            }
        }
        return null;
    }

    /** The last batch that the reporter will have in the end. */
    private long reach(Frame.TailReport report) {
        long number = report.high();
        for (Address holder = report.open() ? holderAfter(number) : null;
                holder != null;
                holder = holderAfter(number)) {
            number = requireNonNull(reports.get(holder)).high();
        }
        return number;
    }

    private Stream<Frame.TailReport> participants() {
        return reports.values().stream().filter(Frame.TailReport::admitted);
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
