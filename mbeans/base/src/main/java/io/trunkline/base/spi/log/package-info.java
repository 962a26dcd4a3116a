/** Keeps a warning that repeats from flooding the log. */
@NullMarked
package io.trunkline.base.spi.log;

import org.jspecify.annotations.NullMarked;
