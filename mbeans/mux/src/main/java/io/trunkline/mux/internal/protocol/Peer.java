package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.Standing;
import java.util.HashMap;
import java.util.Map;
import org.jgroups.ViewId;
import org.jspecify.annotations.Nullable;

/** What is known of one member of the view, this one included. */
final class Peer {
    final Map<String, Hosting> services = new HashMap<>();

    /** The view in which it came; its earlier announcements are from before a partition. */
    final long sinceView;

    @Nullable
    Standing standing;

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

    Peer(long sinceView) {
        this.sinceView = sinceView;
    }

    /** It was asked something in this tick. */
    void expect(long tick) {
        if (tick != expectedInTick) {
            expectedInTick = tick;
            unansweredTicks++;
        }
    }

    void heard() {
        unansweredTicks = 0;
        doubted = false;
    }

    boolean silent() {
        return silentFor(Limits.SILENT_TICKS);
    }

    boolean silentFor(int ticks) {
        return unansweredTicks > ticks;
    }
}
