package io.trunkline.mux.internal.wire;

import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * A member's word that it runs a service.
 *
 * @param incarnation the version of the announcement that first carried it
 * @param tracked whether it keeps the same state as the other hosts that do
 * @param claim the state it has; on a host that is not ready, the state it would fall back on
 * @param address what the service's address generators have made, if it has any
 */
public record ServiceHosting(
        String service,
        long incarnation,
        boolean ready,
        boolean tracked,
        @Nullable StateClaim claim,
        @Nullable Address address) {
    /** The claim of a host that can provide state, else null. */
    public @Nullable StateClaim readyClaim() {
        return ready ? claim : null;
    }
}
