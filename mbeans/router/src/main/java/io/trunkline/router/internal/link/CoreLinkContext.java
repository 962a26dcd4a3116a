package io.trunkline.router.internal.link;

import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.batch.FlushQueue;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * What a link in the core works with. It leads to no routing table and to no connection.
 *
 * @param serials gives a new number at each call
 * @param open the links that have not ended, oldest first
 */
public record CoreLinkContext(
        String routerId,
        CoreActions actions,
        FlushQueue flushes,
        BatchMemory memory,
        DropCounters drops,
        LongSupplier serials,
        Set<CoreLink> open) {}
