/** The protobuf messages that the build generates from {@code replication.proto}: announcements, and calls to a voter. */
@NullMarked
package io.trunkline.replication.internal.wire;

import org.jspecify.annotations.NullMarked;
