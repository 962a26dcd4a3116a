/** Removes events that have expired, are over the capacity, are purged, or are no longer wanted. */
@NullMarked
package io.trunkline.broker.internal.store.retention;

import org.jspecify.annotations.NullMarked;
