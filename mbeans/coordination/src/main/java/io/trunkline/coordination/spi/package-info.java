/** What the kernel uses to give locks, counters, singletons and ordered logs to deployments. */
@NullMarked
package io.trunkline.coordination.spi;

import org.jspecify.annotations.NullMarked;
