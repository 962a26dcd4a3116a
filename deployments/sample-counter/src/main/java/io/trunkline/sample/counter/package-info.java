/** A replicated counter. */
@NullMarked
package io.trunkline.sample.counter;

import org.jspecify.annotations.NullMarked;
