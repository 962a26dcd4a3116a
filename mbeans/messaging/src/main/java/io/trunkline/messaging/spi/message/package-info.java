/** An AMQP message that stays encoded, and what reads, merges and writes its parts. */
@NullMarked
package io.trunkline.messaging.spi.message;

import org.jspecify.annotations.NullMarked;
