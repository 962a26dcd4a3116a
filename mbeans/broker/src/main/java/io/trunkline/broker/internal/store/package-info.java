/** A running store: its links, its commits and its dispatch. All of it belongs to the store's lane. */
@NullMarked
package io.trunkline.broker.internal.store;

import org.jspecify.annotations.NullMarked;
