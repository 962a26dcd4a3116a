/** A node's part in a Raft group, and the operator's requests to that group. */
@NullMarked
package io.trunkline.raft.spi.node;

import org.jspecify.annotations.NullMarked;
