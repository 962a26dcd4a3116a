/**
 * Shares events among competing consumers, for a queue or a subscription. Each event goes to one consumer at a time.
 */
@NullMarked
package io.trunkline.broker.internal.store.queue;

import org.jspecify.annotations.NullMarked;
