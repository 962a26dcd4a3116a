/** What members say to each other, and its encoding. */
@NullMarked
package io.trunkline.mux.internal.wire;

import org.jspecify.annotations.NullMarked;
