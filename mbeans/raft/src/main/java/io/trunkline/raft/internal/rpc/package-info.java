/** Connections to the replication port: finding an address, checking the version and the secret, and the calls to a voter. */
@NullMarked
package io.trunkline.raft.internal.rpc;

import org.jspecify.annotations.NullMarked;
