/** Judges whether a voter is healthy enough to lead. It reads no clock. */
@NullMarked
package io.trunkline.raft.internal.fitness;

import org.jspecify.annotations.NullMarked;
