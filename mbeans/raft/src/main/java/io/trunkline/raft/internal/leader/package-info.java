/** Starts and stops the user's service on the leader, and turns its commits into log entries. */
@NullMarked
package io.trunkline.raft.internal.leader;

import org.jspecify.annotations.NullMarked;
