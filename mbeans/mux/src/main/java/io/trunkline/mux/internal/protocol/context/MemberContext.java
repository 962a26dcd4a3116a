package io.trunkline.mux.internal.protocol.context;

import io.trunkline.mux.internal.wire.MuxFrame;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;

/** What every part of one member's protocol shares: identity, view, time and the way out. */
public final class MemberContext {
    public final Address self;
    public final MuxLimits limits;
    public View view;
    public long nowMillis;
    public long ticks;

    /** What this member keeps of its own batches, over all services. */
    public long retainedBytes;

    /** The highest view number of any service that has closed here. Later ones start above it, so no id comes twice. */
    public long closedViewNumber;

    /** A member takes part in its own streams and rounds like any other, through this queue. */
    public final Deque<MuxFrame> toSelf = new ArrayDeque<>();

    /** For all but frames, which must go through {@link #send} and its like. */
    public final FrameNetwork network;

    private long serial;

    public MemberContext(Address self, MuxLimits limits, FrameNetwork network, long nowMillis) {
        this.self = self;
        this.limits = limits;
        this.network = network;
        this.nowMillis = nowMillis;
        this.view = View.create(self, -1, self);
    }

    /** A number above all that this member has used for anything. */
    public long nextSerial() {
        return ++serial;
    }

    public boolean repeatDue() {
        return ticks % MuxLimits.REPEAT_TICKS == 0;
    }

    public boolean inView(ViewId id) {
        return view.getViewId().equals(id);
    }

    public void send(Address member, MuxFrame frame) {
        if (member.equals(self)) {
            toSelf.add(frame);
        } else {
            network.unicast(member, frame);
        }
    }

    public void sendToOthers(MuxFrame frame) {
        if (view.size() > 1) {
            network.multicast(frame);
        }
    }

    public void sendToAll(MuxFrame frame) {
        sendToOthers(frame);
        toSelf.add(frame);
    }

    /** Folds a value into a digest that all members compute alike. */
    public static long mix(long digest, long value) {
        long mixed = (digest ^ value) * 0x9E3779B97F4A7C15L + 1;
        return mixed ^ (mixed >>> 29);
    }

    public static long mix(long digest, Address member, long value) {
        return mix(mix(digest, member.hashCode()), value);
    }
}
