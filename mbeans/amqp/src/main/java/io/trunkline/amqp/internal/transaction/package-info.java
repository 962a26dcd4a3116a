/** A connection's local transactions, from their declare to their commit or rollback. */
@NullMarked
package io.trunkline.amqp.internal.transaction;

import org.jspecify.annotations.NullMarked;
