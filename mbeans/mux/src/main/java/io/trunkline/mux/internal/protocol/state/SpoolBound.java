package io.trunkline.mux.internal.protocol.state;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long a service's spool is kept, and what happens when it is full. A state that began empty or from a file
 * spools its first 16 MB for up to an hour, since it may meet a state that no host knows of. A missing host that is found
 * to be down is given up at 16 MB if it was seen to fail, and otherwise when the spool is full.
 */
public final class SpoolBound {
    /** What is kept for a state that no host knows of, and for hosts that were seen to die. */
    private static final long PRECAUTION_BYTES = 16 << 20;

    private static final int PROBE_TICKS = 1_000 / MuxLimits.TICK_MILLIS;

    private final String service;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceReplica replica;
    private final ServiceEndpoint endpoint;
    private final long openedInTick;
    private long probedInTick = -PROBE_TICKS;
    private @Nullable String refusal;

    public SpoolBound(
            String service,
            MemberContext local,
            HostDirectory directory,
            ServiceReplica replica,
            ServiceEndpoint endpoint) {
        this.service = service;
        this.local = local;
        this.directory = directory;
        this.replica = replica;
        this.endpoint = endpoint;
        openedInTick = local.ticks;
    }

    /**
     * Returns whether the spool was dropped.
     *
     * @param needed whether a host that is present may yet need what is spooled
     */
    public boolean review(BooleanSupplier needed) {
        SpoolIndex spool = replica.spool;
        long precautionBytes = Math.min(PRECAUTION_BYTES, local.limits.spoolBytes());
        if (replica.isReady()
                && (spool.exceeds(precautionBytes)
                        || local.ticks > openedInTick + local.limits.youthMillis() / MuxLimits.TICK_MILLIS)) {
            replica.mature();
        }
        boolean full = spool.exceeds(local.limits.spoolBytes());
        if (!replica.missing.isEmpty() && replica.isReady()) {
            giveUpOnMissing(full, replica.missing.allWitnessed() ? precautionBytes : local.limits.spoolBytes());
        }
        boolean drop = replica.isReady()
                && !replica.isReplayDue()
                && replica.missing.isEmpty()
                && !replica.isYoung()
                && (!replica.isTracked() || !needed.getAsBoolean());
        if (drop) {
            if (replica.hasStrandedBatches()) {
                endpoint.alarm("messages were dropped, because earlier ones from the same senders never came");
            }
            spool.drop();
        }
        refuse(full && !drop && replica.hasState() && !replica.missing.isEmpty() ? describeRefusal() : null);
        return drop;
    }

    /** At most one side of a partition may do this, since two states without a spool cannot be joined. */
    private void giveUpOnMissing(boolean full, long boundIfDown) {
        MissingHosts missing = replica.missing;
        if (replica.spool.exceeds(boundIfDown / 2) && local.ticks >= probedInTick + PROBE_TICKS) {
            probedInTick = local.ticks;
            missing.probeAll();
        }
        if (!replica.spool.exceeds(boundIfDown) || !directory.allCurrent()) {
            return;
        }
        List<Address> hosts = directory.hostAddresses(service);
        boolean down = missing.allDown(hosts);
        if (down || (full && missing.areOutnumberedBy(hosts))) {
            String reason =
                    down ? "the service does not run there" : "the spool is full and most hosts are on this side";
            String text = "the " + replica.spool.bytes() + " bytes of updates that were kept for " + missing.names()
                    + " are dropped, because " + reason + "; those hosts will fetch the state when they return";
            endpoint.state().report(StateChange.SPOOL_DROPPED, text);
            missing.forget(absence -> true);
        }
    }

    private String describeRefusal() {
        return "the spool of updates for the missing hosts " + replica.missing.names() + " is full (SpoolBytes is "
                + local.limits.spoolBytes() + "), and this side has no majority; reconnect those hosts, or if they are"
                + " gone for good, run 'trunkline state forget " + service + " --host NAME' or call forgetHost";
    }

    private void refuse(@Nullable String reason) {
        if (!Objects.equals(reason, refusal)) {
            if (reason != null && refusal == null) {
                endpoint.state().report(StateChange.SENDS_REFUSED, "sends are refused, because " + reason);
            }
            refusal = reason;
            endpoint.refuseSends(reason);
        }
    }

    /** Whether the spool has grown so far past its bound that the other hosts must pause too. */
    public boolean overflows() {
        return replica.spool.exceeds(2 * local.limits.spoolBytes());
    }
}
