package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.membership.MembershipObserver.Change;
import io.trunkline.mux.internal.wire.MemberStatus;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** Turns views and announcements into events, one for each thing that happens to a member. */
public final class MembershipTracker {
    private static final MemberStatus UNHEARD = new MemberStatus(false, false, false);

    private final MembershipObserver observer;
    private final Map<Address, MemberStatus> statuses = new HashMap<>();
    private final Set<Address> reportedReady = new HashSet<>();
    private final Set<Address> suspected = new HashSet<>();
    private @Nullable Address master;

    public MembershipTracker(MembershipObserver observer) {
        this.observer = observer;
    }

    public void heard(Address member, MemberStatus memberStatus, View view) {
        if (statuses.put(member, memberStatus) == null) {
            report(Change.JOINED, member);
        }
        if (memberStatus.ready() && reportedReady.add(member)) {
            report(Change.READY, member);
        }
        reviewMaster(view);
    }

    public void viewChanged(View before, View after) {
        for (Address member : before) {
            MemberStatus memberStatus = statuses.get(member);
            if (memberStatus != null && !after.containsMember(member)) {
                // JGroups tells only some members of a suspicion; the others learn of it by its outcome.
                suspect(member);
                report(
                        memberStatus.leaving()
                                ? Change.PLANNED_SHUTDOWN
                                : memberStatus.spectator() ? Change.SPECTATOR_LOST : Change.FAILED,
                        member);
                statuses.remove(member);
                reportedReady.remove(member);
            }
        }
        suspected.clear();
        reviewMaster(after);
    }

    /** Waits for the master's announcement, which says its role. */
    private void reviewMaster(View view) {
        Address coordinator = view.getCoord();
        if (!coordinator.equals(master) && statuses.containsKey(coordinator)) {
            master = coordinator;
            report(Change.MASTER, coordinator);
        }
    }

    public void suspect(Address member) {
        MemberStatus memberStatus = statuses.get(member);
        if (memberStatus != null && !memberStatus.leaving() && suspected.add(member)) {
            report(Change.SUSPECTED, member);
        }
    }

    public boolean isSpectator(Address member) {
        return statuses.getOrDefault(member, UNHEARD).spectator();
    }

    private void report(Change change, Address member) {
        observer.memberChanged(change, member, isSpectator(member));
    }
}
