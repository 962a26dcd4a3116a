/** How addresses are written, classed and matched, and the patterns that make them routed. */
@NullMarked
package io.trunkline.router.internal.address;

import org.jspecify.annotations.NullMarked;
