package io.trunkline.broker.internal.store;

import io.trunkline.journal.internal.Journal;
import io.trunkline.messaging.internal.MemoryBudget;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What the stores of one broker share.
 *
 * @param outgoing counts the bodies on their way to clients that no store answers for
 * @param stores finds a store by its name, without blocking
 */
public record Surroundings(
        Journal journal,
        MemoryBudget memory,
        MemoryBudget outgoing,
        LongSupplier clockMillis,
        Function<String, Optional<Store>> stores) {}
