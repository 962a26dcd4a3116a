/** The protobuf messages that the build generates from {@code coordination.proto}. */
@NullMarked
package io.trunkline.coordination.internal.wire;

import org.jspecify.annotations.NullMarked;
