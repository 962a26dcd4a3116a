package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.View;

/** What follows when this member has stood still, or hears that the others have gone on without it. */
public final class PauseRecovery {
    private static final long NOTICEABLE_MILLIS = 2_000;
    private static final int BLAMED_TICKS = 30_000 / MuxLimits.TICK_MILLIS;
    /** After a pause the others can usually be reached, so the merge comes well within this. */
    private static final int MERGE_PATIENCE_TICKS = 20_000 / MuxLimits.TICK_MILLIS;

    private final MemberContext local;
    private final HostDirectory directory;
    private final MembershipObserver observer;

    private long stoodStillInTick = -BLAMED_TICKS;
    private boolean dropped;
    private boolean exclusionReported;
    /** The announcement that every member must acknowledge before this one trusts its view again; 0 if it does. */
    private long awaitedVersion;

    private long awaitsMergeUntilTick;

    public PauseRecovery(MemberContext local, HostDirectory directory, MembershipObserver observer) {
        this.local = local;
        this.directory = directory;
        this.observer = observer;
    }

    /** Called before the clock is set. */
    public void tick(long nowMillis) {
        if (nowMillis - local.nowMillis > NOTICEABLE_MILLIS) {
            stoodStillInTick = local.ticks;
        }
    }

    public void viewShrank() {
        dropped |= local.ticks < stoodStillInTick + BLAMED_TICKS;
    }

    /** Whether this member was on the side of a merge that is the less likely to be up to date. */
    public boolean wasDropped() {
        return dropped;
    }

    public void merged(ViewMerge merge, View before) {
        List<Address> stillCountedOn = before.getMembers().stream()
                .filter(it -> local.view.containsMember(it) && !merge.side().contains(it))
                .toList();
        if (!stillCountedOn.isEmpty() && !exclusionReported) {
            observer.excluded(stillCountedOn);
        }
        observer.merged(merge.sides());
        dropped = false;
        exclusionReported = false;
        awaitsMergeUntilTick = 0;
    }

    /** Returns whether the doubt is new. */
    public boolean doubt(String reason) {
        boolean isNew = awaitedVersion == 0;
        if (isNew) {
            observer.placeInDoubt(reason);
        }
        awaitedVersion = directory.askForConfirmation();
        return isNew;
    }

    /** A member that was only paused is no side of a partition, and must not go on alone with what it had. */
    public void excludedBy(List<Address> others) {
        dropped = true;
        exclusionReported = true;
        observer.excluded(others);
        if (isInDoubt()) {
            awaitsMergeUntilTick = local.ticks + MERGE_PATIENCE_TICKS;
        }
    }

    public boolean isInDoubt() {
        return awaitedVersion > 0;
    }

    /** Returns true the one time that the doubt ends. */
    public boolean confirm() {
        boolean confirmed = isInDoubt()
                && local.ticks >= awaitsMergeUntilTick
                && local.view.getMembers().stream().allMatch(member -> directory.inStep(member, awaitedVersion));
        if (confirmed) {
            awaitedVersion = 0;
            observer.placeConfirmed();
        }
        return confirmed;
    }
}
