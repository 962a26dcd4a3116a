package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** What the links and transactions of one gateway share. It belongs to the gateway's lane. */
final class LinkContext {
    final Uplink uplink;
    final Random random;
    final MemoryBudget memory;
    final BooleanSupplier autoCreate;

    /** What the subscribers hold from earlier connections, of which the present leader would not know. */
    private long staleBytes;

    LinkContext(Uplink uplink, ClusterRuntime runtime, BooleanSupplier autoCreate) {
        this.uplink = uplink;
        this.autoCreate = autoCreate;
        random = runtime.random();
        memory = runtime.memory();
    }

    void addStaleBytes(long bytes) {
        staleBytes += bytes;
        uplink.tell(new GatewayFrame.Unwritten(staleBytes));
    }
}
