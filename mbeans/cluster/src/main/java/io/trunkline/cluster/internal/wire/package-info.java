/** Maps frames, requests and settings to the protobuf messages that travel between nodes, and back. */
@NullMarked
package io.trunkline.cluster.internal.wire;

import org.jspecify.annotations.NullMarked;
