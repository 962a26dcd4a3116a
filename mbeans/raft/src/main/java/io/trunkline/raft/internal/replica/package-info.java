/** Puts one group's replica together from the other packages, and starts it again after a failure. */
@NullMarked
package io.trunkline.raft.internal.replica;

import org.jspecify.annotations.NullMarked;
