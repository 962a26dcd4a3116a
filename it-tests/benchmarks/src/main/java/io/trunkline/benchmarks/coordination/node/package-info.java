/** What runs inside the nodes: the load, which is the same on every side, and the MBeans of the benchmark archive. */
@NullMarked
package io.trunkline.benchmarks.coordination.node;

import org.jspecify.annotations.NullMarked;
