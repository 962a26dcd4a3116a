/**
 * JGroups protocols that work with or without the multiplexer: a transport and a discovery for networks without IP
 * multicast, and encryption with a shared secret for JGroups' own transports.
 */
@NullMarked
package io.trunkline.transport;

import org.jspecify.annotations.NullMarked;
