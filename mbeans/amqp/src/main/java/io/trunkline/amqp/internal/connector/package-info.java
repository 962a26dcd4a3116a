/**
 * Connections to other brokers, for link routes. All of a connector's work is done on one lane.
 *
 * <p>A position is passed on as the filter rabbitmq:stream-offset-spec. The options delta, conflate and marker work
 * only if the broker is a Trunkline node. A selector must be one that this node can parse too. Deliveries have
 * anonymous as their publisher. In settle mode second, the node settles an outcome once it has sent it to the broker.
 */
@NullMarked
package io.trunkline.amqp.internal.connector;

import org.jspecify.annotations.NullMarked;
