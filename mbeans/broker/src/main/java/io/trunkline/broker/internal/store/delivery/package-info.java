/**
 * The store's end of a subscriber's link, for queues and channels alike: credit, selectors, unsettled deliveries, and
 * which event is to blame for a failure.
 */
@NullMarked
package io.trunkline.broker.internal.store.delivery;

import org.jspecify.annotations.NullMarked;
