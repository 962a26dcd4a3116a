package io.trunkline.messaging.internal.link;

import io.trunkline.messaging.internal.Lanes;
import io.trunkline.messaging.internal.MemoryBudget;
import org.jspecify.annotations.Nullable;

/** A node's address space, and what everything behind it shares. As a destination it resolves each attach. */
public interface Switchboard extends Destination {
    /** The ObjectName of the one that a node deploys. */
    String NAME = "trunkline:type=Router";

    Lanes lanes();

    MemoryBudget memory();

    void bind(String name, Destination store);

    void unbind(String name);

    /** Gets the attaches for names that are not bound. Without one they are refused. */
    void setFallback(@Nullable Destination fallback);
}
