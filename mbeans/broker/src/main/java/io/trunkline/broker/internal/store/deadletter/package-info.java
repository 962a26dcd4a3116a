/** Moves dead events from their store to its dead-letter queue, in one journal batch for both. */
@NullMarked
package io.trunkline.broker.internal.store.deadletter;

import org.jspecify.annotations.NullMarked;
