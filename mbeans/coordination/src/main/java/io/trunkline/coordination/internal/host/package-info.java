/** A node's end of an ordered log: it batches and resends the host's records, applies every host's, and moves snapshots. */
@NullMarked
package io.trunkline.coordination.internal.host;

import org.jspecify.annotations.NullMarked;
