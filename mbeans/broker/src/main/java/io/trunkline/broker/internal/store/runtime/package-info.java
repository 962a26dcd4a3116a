/**
 * What most parts of a store use: its turns on the lane, its clock, its share of memory and its counters. The grace
 * period after a failover is also here.
 */
@NullMarked
package io.trunkline.broker.internal.store.runtime;

import org.jspecify.annotations.NullMarked;
