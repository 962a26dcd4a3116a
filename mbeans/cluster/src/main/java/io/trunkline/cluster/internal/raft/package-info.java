/** Joins the clustered stores to Raft: runs them on the leader, and connects each node's gateway to them over gRPC. */
@NullMarked
package io.trunkline.cluster.internal.raft;

import org.jspecify.annotations.NullMarked;
