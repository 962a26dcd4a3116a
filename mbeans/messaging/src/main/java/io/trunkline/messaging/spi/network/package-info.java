/** The sockets that the router needs and does not open itself: to other routers, and to other brokers. */
@NullMarked
package io.trunkline.messaging.spi.network;

import org.jspecify.annotations.NullMarked;
