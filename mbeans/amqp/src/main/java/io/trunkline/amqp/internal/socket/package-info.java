/** What code around sockets shares: bind addresses, the wording of failures, and running work on a connection's lane. */
@NullMarked
package io.trunkline.amqp.internal.socket;

import org.jspecify.annotations.NullMarked;
