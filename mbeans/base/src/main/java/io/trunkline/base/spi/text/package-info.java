/** Reads and writes text: durations, sizes, encodings and JSON. */
@NullMarked
package io.trunkline.base.spi.text;

import org.jspecify.annotations.NullMarked;
