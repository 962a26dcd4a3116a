/** Rebuilds the index at a start, and finds what a crash has left. */
@NullMarked
package io.trunkline.journal.internal.recovery;

import org.jspecify.annotations.NullMarked;
