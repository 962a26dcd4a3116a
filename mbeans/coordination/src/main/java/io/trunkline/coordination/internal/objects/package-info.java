/** Counters and maps. Each is a small state machine on an ordered log of its own. */
@NullMarked
package io.trunkline.coordination.internal.objects;

import org.jspecify.annotations.NullMarked;
