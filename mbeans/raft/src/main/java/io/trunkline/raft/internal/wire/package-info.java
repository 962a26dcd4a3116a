/** The protobuf messages that the build generates from {@code replication.proto}: announcements, and calls to a voter. */
@NullMarked
package io.trunkline.raft.internal.wire;

import org.jspecify.annotations.NullMarked;
