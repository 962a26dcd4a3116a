/**
 * Keyed channels: the values that deltas are merged into, the deltas and deletions that subscribers get, and an
 * operator's reads and deletes by key. The index of the keys is part of the store's state.
 */
@NullMarked
package io.trunkline.broker.internal.store.keys;

import org.jspecify.annotations.NullMarked;
