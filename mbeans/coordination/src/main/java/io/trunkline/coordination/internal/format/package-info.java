/** What nodes and the leader have in common: the records in the journal, the packing of frames and commits, and names. */
@NullMarked
package io.trunkline.coordination.internal.format;

import org.jspecify.annotations.NullMarked;
