/**
 * Transactions over a broker's stores. Each store first checks its branch and reserves room, and then one journal
 * batch commits all branches.
 */
@NullMarked
package io.trunkline.broker.internal.store.transaction;

import org.jspecify.annotations.NullMarked;
