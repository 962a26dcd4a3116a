/**
 * Takes publishers' messages: gives credit, checks each message and the store's capacity, recognises duplicates, and
 * reports the outcomes.
 */
@NullMarked
package io.trunkline.broker.internal.store.publish;

import org.jspecify.annotations.NullMarked;
