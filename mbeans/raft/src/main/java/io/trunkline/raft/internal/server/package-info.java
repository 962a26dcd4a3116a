/** The node's one Ratis server, which hosts the replicas of groups, and the checks on what Ratis receives and answers. */
@NullMarked
package io.trunkline.raft.internal.server;

import org.jspecify.annotations.NullMarked;
