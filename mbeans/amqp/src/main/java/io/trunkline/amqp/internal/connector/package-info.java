/** Connections to other brokers, for link routes. All of a connector's work is done on one lane. */
@NullMarked
package io.trunkline.amqp.internal.connector;

import org.jspecify.annotations.NullMarked;
