/** Benchmarks: a driver, and the member processes that it starts and commands. */
@NullMarked
package io.trunkline.benchmarks;

import org.jspecify.annotations.NullMarked;
