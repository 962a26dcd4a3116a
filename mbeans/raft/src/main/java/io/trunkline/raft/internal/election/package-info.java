/** Who leads: the rules that a voter adds to Ratis's elections, polling the other voters, and finding the leader. */
@NullMarked
package io.trunkline.raft.internal.election;

import org.jspecify.annotations.NullMarked;
