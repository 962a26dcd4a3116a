/** Encodes the frames between gateways and the leader as the protobuf messages of {@code frames.proto}. */
@NullMarked
package io.trunkline.broker.internal.cluster.wire;

import org.jspecify.annotations.NullMarked;
