/** Copies one voter's journal to another that is too far behind, or whose own is damaged. */
@NullMarked
package io.trunkline.raft.internal.snapshot;

import org.jspecify.annotations.NullMarked;
