package io.trunkline.router.internal.forwarding;

import io.trunkline.router.internal.address.Treatment;
import org.jspecify.annotations.Nullable;

/** Chooses among an address's candidates: the least loaded, and among equals in turn, weighted by their consumers. */
final class AnycastBalancer {
    private double now;
    private @Nullable AnycastCandidate best;
    private int bestLoad;

    void offer(AnycastCandidate candidate, Treatment treatment) {
        int load = treatment == Treatment.BALANCED ? candidate.load() : 0;
        if (best == null || load < bestLoad || (load == bestLoad && candidate.turn().due < best.turn().due)) {
            best = candidate;
            bestLoad = load;
        }
    }

    /** The best of those offered since the last call. One that was passed over for long gets no burst to catch up. */
    @Nullable
    AnycastCandidate choose() {
        AnycastCandidate chosen = best;
        best = null;
        if (chosen != null) {
            now = Math.max(now, chosen.turn().due);
            chosen.turn().due = now + 1.0 / chosen.consumers();
        }
        return chosen;
    }
}
