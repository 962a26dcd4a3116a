/** The listener's port and its sockets: when each is read, written, timed out and closed. */
@NullMarked
package io.trunkline.amqp.internal.accepting;

import org.jspecify.annotations.NullMarked;
