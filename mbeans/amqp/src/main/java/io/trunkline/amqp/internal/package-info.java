/**
 * The server's side of AMQP 1.0. All of a connection's state belongs to its lane.
 *
 * <p>ProtonJ2's engine runs the headers, SASL and the codec. Sessions and links are kept here, because the engine's own
 * cannot announce a window on demand or settle a range, and miscount credit that a receiver takes back.
 */
@NullMarked
package io.trunkline.amqp.internal;

import org.jspecify.annotations.NullMarked;
