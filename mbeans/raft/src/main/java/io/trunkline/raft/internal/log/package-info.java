/** The files of Ratis's log: syncing them, and recovering them after a crash or damage. */
@NullMarked
package io.trunkline.raft.internal.log;

import org.jspecify.annotations.NullMarked;
