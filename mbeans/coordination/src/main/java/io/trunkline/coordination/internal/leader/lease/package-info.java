/** The leader's leases. Grants and releases change only its memory. That is safe because a node trusts its leases only for a time after a majority has confirmed the leader, and because a new leader grants nothing until each node has reported what it holds, or that time has passed. */
@NullMarked
package io.trunkline.coordination.internal.leader.lease;

import org.jspecify.annotations.NullMarked;
