/** What the leader's leases and logs are given: the journal, and the way to a node. */
@NullMarked
package io.trunkline.coordination.internal.leader.context;

import org.jspecify.annotations.NullMarked;
