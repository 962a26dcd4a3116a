/** A node's connections to the leader, and what shares them: its leases, its hosts and its MBeans. */
@NullMarked
package io.trunkline.coordination.internal.link;

import org.jspecify.annotations.NullMarked;
