/** A channel's plain subscribers and a queue's browsers. Each reads the store from its own position. */
@NullMarked
package io.trunkline.broker.internal.store.channel;

import org.jspecify.annotations.NullMarked;
