package io.trunkline.broker.internal.store;

import io.trunkline.journal.internal.Journal;
import io.trunkline.messaging.internal.MemoryBudget;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What the stores of one broker share.
 *
 * @param reads counts the bodies that were read from disk and have not been written to a client yet
 * @param stores finds a store by its name, without blocking
 */
public record Surroundings(
        Journal journal,
        MemoryBudget memory,
        MemoryBudget reads,
        LongSupplier clockMillis,
        Function<String, Optional<Store>> stores) {}
