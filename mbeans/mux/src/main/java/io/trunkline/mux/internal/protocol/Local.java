package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Absence;
import io.trunkline.mux.internal.wire.Frame;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;

/** What every part of one member's protocol shares: identity, view, time and the way out. */
final class Local {
    final Address self;
    final Limits limits;
    View view;
    long nowMillis;
    long ticks;

    /** What this member keeps of its own batches, over all services. */
    long retainedBytes;

    /** The highest view number of any service that has closed here. Later ones start above it, so no id comes twice. */
    long closedViewNumber;

    /** A member takes part in its own streams and rounds like any other, through this queue. */
    final Deque<Frame> toSelf = new ArrayDeque<>();

    private final Network network;
    private long serial;

    Local(Address self, Limits limits, Network network, long nowMillis) {
        this.self = self;
        this.limits = limits;
        this.network = network;
        this.nowMillis = nowMillis;
        this.view = View.create(self, -1, self);
    }

    /** A number above all that this member has used for anything. */
    long nextSerial() {
        return ++serial;
    }

    boolean repeatDue() {
        return ticks % Limits.REPEAT_TICKS == 0;
    }

    boolean inView(ViewId id) {
        return view.getViewId().equals(id);
    }

    void send(Address member, Frame frame) {
        if (member.equals(self)) {
            toSelf.add(frame);
        } else {
            network.unicast(member, frame);
        }
    }

    void sendToOthers(Frame frame) {
        if (view.size() > 1) {
            network.multicast(frame);
        }
    }

    void sendToAll(Frame frame) {
        sendToOthers(frame);
        toSelf.add(frame);
    }

    void exclude(Address member) {
        network.exclude(member);
    }

    String locate(Address member) {
        return network.locate(member);
    }

    void probe(Absence absence) {
        network.probe(absence.member(), absence.location());
    }

    /** Folds a value into a digest that all members compute alike. */
    static long mix(long digest, long value) {
        long mixed = (digest ^ value) * 0x9E3779B97F4A7C15L + 1;
        return mixed ^ (mixed >>> 29);
    }

    static long mix(long digest, Address member, long value) {
        return mix(mix(digest, member.hashCode()), value);
    }
}
