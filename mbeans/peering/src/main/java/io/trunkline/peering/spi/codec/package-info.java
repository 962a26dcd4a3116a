/** Converts the frames of links to the protobuf messages of {@code links.proto}, and back. */
@NullMarked
package io.trunkline.peering.spi.codec;

import org.jspecify.annotations.NullMarked;
