/** The links on which a client receives: finding their source, writing deliveries, and taking the client's outcomes. */
@NullMarked
package io.trunkline.amqp.internal.outgoing;

import org.jspecify.annotations.NullMarked;
