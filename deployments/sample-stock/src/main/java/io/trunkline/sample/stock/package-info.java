/** A stock that cannot be oversold. */
@NullMarked
package io.trunkline.sample.stock;

import org.jspecify.annotations.NullMarked;
