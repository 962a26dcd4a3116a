package io.trunkline.amqp.internal.connection;

import io.trunkline.amqp.internal.incoming.IncomingMemory;
import io.trunkline.amqp.internal.incoming.LingeringPublishers;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.atomic.AtomicInteger;

/** What the connections of one listener have in common. A connection hands each of its parts only what that uses. */
public record ListenerContext(
        AddressSpace addresses,
        Lanes lanes,
        MemoryBudget memory,
        AccessGuard guard,
        ListenerLimits limits,
        ListenerCounters counters,
        IncomingMemory.Partials partials,
        ContainerClaims containers,
        LingeringPublishers lingering,
        AtomicInteger rulesVersion,
        String containerId) {}
