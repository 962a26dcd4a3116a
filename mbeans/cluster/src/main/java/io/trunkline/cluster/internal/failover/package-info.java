/** Carries publishers, subscribers and transactions from one leader to the next, and sends again what has no outcome. */
@NullMarked
package io.trunkline.cluster.internal.failover;

import org.jspecify.annotations.NullMarked;
