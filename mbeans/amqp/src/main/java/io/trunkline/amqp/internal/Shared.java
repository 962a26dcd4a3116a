package io.trunkline.amqp.internal;

import io.trunkline.amqp.internal.tls.Refusals;
import io.trunkline.messaging.internal.Lanes;
import io.trunkline.messaging.internal.MemoryBudget;
import io.trunkline.messaging.internal.access.Guard;
import io.trunkline.messaging.internal.link.AddressSpace;
import java.util.concurrent.atomic.AtomicInteger;

/** What the connections of one listener have in common. */
record Shared(
        AddressSpace addresses,
        Lanes lanes,
        MemoryBudget memory,
        Guard guard,
        Limits limits,
        Entry entry,
        Refusals refusals,
        Figures figures,
        Intake.Partials partials,
        Containers containers,
        LingeringFeeds lingering,
        CleanupQueue cleanups,
        AtomicInteger rulesVersion,
        String containerId) {}
