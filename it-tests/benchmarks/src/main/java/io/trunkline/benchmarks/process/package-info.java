/** Starts and ends the nodes that a benchmark measures. */
@NullMarked
package io.trunkline.benchmarks.process;

import org.jspecify.annotations.NullMarked;
