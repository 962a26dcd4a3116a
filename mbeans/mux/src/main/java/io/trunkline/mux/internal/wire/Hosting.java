package io.trunkline.mux.internal.wire;

import org.jspecify.annotations.Nullable;

/**
 * A member's word that it runs a service.
 *
 * @param incarnation the version of the announcement that first carried it
 * @param claim the state it has; on a host that is not ready, the state it would fall back on
 */
public record Hosting(
        String service,
        long incarnation,
        boolean ready,
        @Nullable Claim claim) {
    /** The claim of a host that can provide state, else null. */
    public @Nullable Claim readyClaim() {
        return ready ? claim : null;
    }
}
