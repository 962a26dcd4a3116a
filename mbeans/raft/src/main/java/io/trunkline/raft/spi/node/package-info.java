/** A node that hosts Raft groups, its part in each of them, and the operator's requests to a group. */
@NullMarked
package io.trunkline.raft.spi.node;

import org.jspecify.annotations.NullMarked;
