/** A node's leases, and the locks and singletons that rest on them. */
@NullMarked
package io.trunkline.coordination.internal.lease;

import org.jspecify.annotations.NullMarked;
