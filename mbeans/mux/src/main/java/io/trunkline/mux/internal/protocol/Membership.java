package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.protocol.GroupObserver.Change;
import io.trunkline.mux.internal.wire.Standing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** Turns views and announcements into events, one for each thing that happens to a member. */
final class Membership {
    private static final Standing UNHEARD = new Standing(false, false, false);

    private final GroupObserver observer;
    private final Map<Address, Standing> standings = new HashMap<>();
    private final Set<Address> reportedReady = new HashSet<>();
    private final Set<Address> suspected = new HashSet<>();
    private @Nullable Address master;

    Membership(GroupObserver observer) {
        this.observer = observer;
    }

    void heard(Address member, Standing standing, View view) {
        if (standings.put(member, standing) == null) {
            report(Change.JOINED, member);
        }
        if (standing.ready() && reportedReady.add(member)) {
            report(Change.READY, member);
        }
        reviewMaster(view);
    }

    void viewChanged(View before, View after) {
        for (Address member : before) {
            Standing standing = standings.get(member);
            if (standing != null && !after.containsMember(member)) {
                // JGroups tells only some members of a suspicion; the others learn of it by its outcome.
                suspect(member);
                report(
                        standing.leaving()
                                ? Change.PLANNED_SHUTDOWN
                                : standing.spectator() ? Change.SPECTATOR_LOST : Change.FAILED,
                        member);
                standings.remove(member);
                reportedReady.remove(member);
            }
        }
        suspected.clear();
        reviewMaster(after);
    }

    /** Waits for the master's announcement, which says its role. */
    private void reviewMaster(View view) {
        Address coordinator = view.getCoord();
        if (!coordinator.equals(master) && standings.containsKey(coordinator)) {
            master = coordinator;
            report(Change.MASTER, coordinator);
        }
    }

    void suspect(Address member) {
        Standing standing = standings.get(member);
        if (standing != null && !standing.leaving() && suspected.add(member)) {
            report(Change.SUSPECTED, member);
        }
    }

    boolean isSpectator(Address member) {
        return standings.getOrDefault(member, UNHEARD).spectator();
    }

    private void report(Change change, Address member) {
        observer.memberChanged(change, member, isSpectator(member));
    }
}
