/** Reads, checks and writes AMQP 1.0 frames in Netty's buffers. ProtonJ2 does the general encoding and the server's SASL. */
@NullMarked
package io.trunkline.amqpengine.spi.frame;

import org.jspecify.annotations.NullMarked;
