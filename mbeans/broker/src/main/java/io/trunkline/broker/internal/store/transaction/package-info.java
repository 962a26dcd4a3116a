/**
 * Transactions over a broker's stores. Each store first checks its branch and reserves room, and then one journal batch
 * commits all branches.
 *
 * <p>Nothing that a transaction sent is delivered, and its commit is not answered, before that batch is synced. An
 * event that it rejects moves to the dead-letter queue just after the commit.
 */
@NullMarked
package io.trunkline.broker.internal.store.transaction;

import org.jspecify.annotations.NullMarked;
