/** The driver of the benchmarks of ordered services, counters, locks and singletons. */
@NullMarked
package io.trunkline.benchmarks.coordination;

import org.jspecify.annotations.NullMarked;
