/** Joins coordination to a Raft group. The replication service uses it. */
@NullMarked
package io.trunkline.coordination.spi.node;

import org.jspecify.annotations.NullMarked;
