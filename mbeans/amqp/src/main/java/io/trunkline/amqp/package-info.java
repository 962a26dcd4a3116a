/** Serves a node's addresses to AMQP 1.0 clients. */
@NullMarked
package io.trunkline.amqp;

import org.jspecify.annotations.NullMarked;
