/** One node of each product that Trunkline is compared with. */
@NullMarked
package io.trunkline.benchmarks.coordination.peer;

import org.jspecify.annotations.NullMarked;
