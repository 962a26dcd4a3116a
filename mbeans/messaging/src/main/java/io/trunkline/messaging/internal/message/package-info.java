/** AMQP messages, kept as the bytes that came. */
@NullMarked
package io.trunkline.messaging.internal.message;

import org.jspecify.annotations.NullMarked;
