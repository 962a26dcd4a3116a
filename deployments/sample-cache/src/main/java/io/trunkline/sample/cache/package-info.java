/** A replicated map in which the last writer wins. */
@NullMarked
package io.trunkline.sample.cache;

import org.jspecify.annotations.NullMarked;
