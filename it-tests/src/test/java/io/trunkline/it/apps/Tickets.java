package io.trunkline.it.apps;

import io.trunkline.coordination.Coordination;
import jakarta.inject.Inject;

/** Leaves a counter, a map and a held lock for an operator to look at. */
public final class Tickets implements TicketsMBean {
    /** It needs quoting in an ObjectName, and would be markup in a page. */
    public static final String NAME = "<b>a,b=\"c\"/*</b>";

    private final Coordination coordination;

    @Inject
    public Tickets(Coordination coordination) {
        this.coordination = coordination;
    }

    @SuppressWarnings("LockNotBeforeTry") // The undeployment releases it.
    public void start() {
        coordination.counter(NAME).set(Long.MAX_VALUE);
        coordination.map(NAME).put("ann", "front row");
        coordination.lock(NAME).lock();
    }
}
