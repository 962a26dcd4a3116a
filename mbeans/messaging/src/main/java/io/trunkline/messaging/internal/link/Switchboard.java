package io.trunkline.messaging.internal.link;

import io.trunkline.messaging.internal.Lanes;
import io.trunkline.messaging.internal.MemoryBudget;
import io.trunkline.messaging.internal.access.Guard;

/** An address space together with the parts of the node's runtime that the broker's stores use. */
public interface Switchboard extends AddressSpace {
    Lanes lanes();

    Guard guard();

    MemoryBudget memory();
}
