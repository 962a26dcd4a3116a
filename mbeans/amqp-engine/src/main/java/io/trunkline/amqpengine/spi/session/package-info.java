/**
 * The state of AMQP 1.0 sessions and links: windows, delivery ids, unsettled deliveries and credit. Nothing here has a
 * socket, a clock or a lock, so one thread must own each connection.
 *
 * <p>ProtonJ2's own sessions and links are not used, because they cannot announce a window on demand or settle a range,
 * and miscount credit that a receiver takes back.
 */
@NullMarked
package io.trunkline.amqpengine.spi.session;

import org.jspecify.annotations.NullMarked;
