/** Reads and writes text: durations, sizes, encodings and JSON. */
@NullMarked
package io.trunkline.base.internal.text;

import org.jspecify.annotations.NullMarked;
