package io.trunkline.amqp.internal;

import io.trunkline.amqp.internal.tls.Refusals;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.atomic.AtomicInteger;

/** What the connections of one listener have in common. */
record Shared(
        AddressSpace addresses,
        Lanes lanes,
        MemoryBudget memory,
        AccessGuard guard,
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
