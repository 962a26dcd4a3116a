/** How a store's definition, events and subscriptions are written in the journal and read back. */
@NullMarked
package io.trunkline.broker.internal.format;

import org.jspecify.annotations.NullMarked;
