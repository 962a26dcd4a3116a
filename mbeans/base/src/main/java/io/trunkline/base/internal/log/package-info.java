/** Keeps a warning that repeats from flooding the log. */
@NullMarked
package io.trunkline.base.internal.log;

import org.jspecify.annotations.NullMarked;
