/** Converts the broker's settings, figures, names and errors to and from the protobuf messages that nodes send each other. */
@NullMarked
package io.trunkline.broker.internal.wire;

import org.jspecify.annotations.NullMarked;
