/** A synchronous group call. */
@NullMarked
package io.trunkline.sample.rollcall;

import org.jspecify.annotations.NullMarked;
