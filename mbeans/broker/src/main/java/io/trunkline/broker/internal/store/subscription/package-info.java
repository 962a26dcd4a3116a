/** A channel's durable and shared subscriptions. */
@NullMarked
package io.trunkline.broker.internal.store.subscription;

import org.jspecify.annotations.NullMarked;
