/** A client's connection and its sessions, which pass each frame to its link. A connection's parts are put together here. */
@NullMarked
package io.trunkline.amqp.internal.connection;

import org.jspecify.annotations.NullMarked;
