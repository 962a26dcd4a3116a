/** Translates between AMQP's termini, filters and outcomes and the node's own, for the listener and the connectors. */
@NullMarked
package io.trunkline.amqp.internal.mapping;

import org.jspecify.annotations.NullMarked;
