/** Ends a node whose heap is exhausted, or whose vital thread has died. */
@NullMarked
package io.trunkline.node.internal.watchdog;

import org.jspecify.annotations.NullMarked;
