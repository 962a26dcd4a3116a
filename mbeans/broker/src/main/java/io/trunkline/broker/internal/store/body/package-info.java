/** Decides which message bodies stay in memory, and reads the others back from the journal. */
@NullMarked
package io.trunkline.broker.internal.store.body;

import org.jspecify.annotations.NullMarked;
