/** Deadlines on the monotonic clock that the node is given. */
@NullMarked
package io.trunkline.raft.internal.time;

import org.jspecify.annotations.NullMarked;
