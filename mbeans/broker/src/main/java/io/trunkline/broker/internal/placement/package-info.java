/** Decides whether a store is local, clustered or on another node, and sends links and requests there. */
@NullMarked
package io.trunkline.broker.internal.placement;

import org.jspecify.annotations.NullMarked;
