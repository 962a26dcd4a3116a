package io.trunkline.mux.internal.protocol.quiesce;

import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.wire.QuiesceLevel;

/** One service's part in a stop-the-world flush. */
public final class ServiceQuiescence {
    private final ServiceEndpoint endpoint;
    private QuiesceLevel asked = QuiesceLevel.NONE;
    private QuiesceLevel confirmed = QuiesceLevel.NONE;
    private long token;

    public ServiceQuiescence(ServiceEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    public void aimFor(QuiesceLevel level) {
        if (level == QuiesceLevel.NONE && asked != QuiesceLevel.NONE) {
            endpoint.resume(blocked());
            asked = QuiesceLevel.NONE;
            confirmed = QuiesceLevel.NONE;
        }
        if (level != QuiesceLevel.NONE && asked == QuiesceLevel.NONE) {
            asked = QuiesceLevel.DRAINED;
            endpoint.pause(++token);
        }
        if (level == QuiesceLevel.BLOCKED && asked == QuiesceLevel.DRAINED) {
            asked = QuiesceLevel.BLOCKED;
            endpoint.block(token);
        }
    }

    public void confirm(long confirmedToken, QuiesceLevel level) {
        if (confirmedToken == token && asked.atLeast(level) && level.atLeast(confirmed)) {
            confirmed = level;
        }
    }

    public QuiesceLevel reached(boolean drained) {
        return confirmed == QuiesceLevel.DRAINED && !drained ? QuiesceLevel.NONE : confirmed;
    }

    public boolean blocked() {
        return asked == QuiesceLevel.BLOCKED;
    }
}
