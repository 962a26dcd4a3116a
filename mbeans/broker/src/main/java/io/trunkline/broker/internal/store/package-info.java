/**
 * One running channel or queue. {@link io.trunkline.broker.internal.store.Store} runs its turns, and the parts in the
 * packages below do the work. All of a store's state belongs to its lane.
 */
@NullMarked
package io.trunkline.broker.internal.store;

import org.jspecify.annotations.NullMarked;
