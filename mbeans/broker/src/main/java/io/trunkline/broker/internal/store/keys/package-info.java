/**
 * Keyed channels: the values that deltas are merged into, the deltas and deletions that subscribers get, and an
 * operator's reads and deletes by key. The index of the keys is part of the store's state.
 *
 * <p>A merged event keeps the value's body, content type and annotations, and has the delta's header and other
 * properties. It is durable if either was. A deletion uses an event id. A replaced event leaves the journal in the
 * batch that stores its successor. A start reads all of a keyed channel's events once.
 */
@NullMarked
package io.trunkline.broker.internal.store.keys;

import org.jspecify.annotations.NullMarked;
