package io.trunkline.coordination.internal.host;

import io.trunkline.coordination.internal.link.CoordinationSettings;
import io.trunkline.coordination.internal.link.LeaderLink;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/**
 * What all hosts of a node share.
 *
 * @param workers has a thread for each task, which may block
 * @param afterLinger runs a task after the moment for which a batch waits for more requests
 * @param unknownRecords counts the records that hosts have given up
 */
public record HostEnvironment(
        LeaderLink link,
        CoordinationSettings settings,
        Executor workers,
        Executor afterLinger,
        LongSupplier clockNanos,
        LongAdder unknownRecords) {}
