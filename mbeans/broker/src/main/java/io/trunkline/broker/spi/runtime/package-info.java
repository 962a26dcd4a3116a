/** What stores and the gateway both run on: the clock, lanes and memory, threads for work that blocks, and the list of unsettled deliveries. */
@NullMarked
package io.trunkline.broker.spi.runtime;

import org.jspecify.annotations.NullMarked;
