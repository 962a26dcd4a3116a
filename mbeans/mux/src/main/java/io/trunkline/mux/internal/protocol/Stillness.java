package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Quiet;

/** One service's part in a stop-the-world flush. */
final class Stillness {
    private final Endpoint endpoint;
    private Quiet asked = Quiet.NONE;
    private Quiet confirmed = Quiet.NONE;
    private long token;

    Stillness(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    void aimFor(Quiet level) {
        if (level == Quiet.NONE && asked != Quiet.NONE) {
            endpoint.resume(blocked());
            asked = Quiet.NONE;
            confirmed = Quiet.NONE;
        }
        if (level != Quiet.NONE && asked == Quiet.NONE) {
            asked = Quiet.DRAINED;
            endpoint.pause(++token);
        }
        if (level == Quiet.BLOCKED && asked == Quiet.DRAINED) {
            asked = Quiet.BLOCKED;
            endpoint.block(token);
        }
    }

    void confirm(long confirmedToken, Quiet level) {
        if (confirmedToken == token && asked.atLeast(level) && level.atLeast(confirmed)) {
            confirmed = level;
        }
    }

    Quiet reached(boolean drained) {
        return confirmed == Quiet.DRAINED && !drained ? Quiet.NONE : confirmed;
    }

    boolean blocked() {
        return asked == Quiet.BLOCKED;
    }
}
