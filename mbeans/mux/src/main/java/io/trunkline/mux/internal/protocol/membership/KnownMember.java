package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.MemberStatus;
import io.trunkline.mux.internal.wire.ServiceHosting;
import java.util.HashMap;
import java.util.Map;
import org.jgroups.ViewId;
import org.jspecify.annotations.Nullable;

/** What is known of one member of the view, this one included. */
public final class KnownMember {
    final Map<String, ServiceHosting> services = new HashMap<>();

    /** The view in which it came; its earlier announcements are from before a partition. */
    final long sinceView;

    public @Nullable MemberStatus memberStatus;

    /** The view and version of its announcement as known here. */
    @Nullable
    ViewId announcedIn;

    long version;

    /** The version of our announcement that it knows, and its own version when it said so. */
    long acknowledged;

    long versionWhenAcknowledging;

    /** The last version of ours that was repeated to it ahead of the timer. */
    long nudgedWith;

    boolean doubted;

    private int unansweredTicks;
    private long expectedInTick = -1;

    KnownMember(long sinceView) {
        this.sinceView = sinceView;
    }

    /** It was asked something in this tick. */
    void expect(long tick) {
        if (tick != expectedInTick) {
            expectedInTick = tick;
            unansweredTicks++;
        }
    }

    public void heard() {
        unansweredTicks = 0;
        doubted = false;
    }

    boolean silent() {
        return silentFor(MuxLimits.SILENT_TICKS);
    }

    boolean silentFor(int ticks) {
        return unansweredTicks > ticks;
    }
}
