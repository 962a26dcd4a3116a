/** The bounds that a listener sets for its clients, and the counters that it holds against them. */
@NullMarked
package io.trunkline.amqp.internal.limits;

import org.jspecify.annotations.NullMarked;
