/** Locks, counters, maps and singleton MBeans that the voters keep for the whole cluster. Start at {@link io.trunkline.coordination.Coordinated}. */
@NullMarked
package io.trunkline.coordination;

import org.jspecify.annotations.NullMarked;
