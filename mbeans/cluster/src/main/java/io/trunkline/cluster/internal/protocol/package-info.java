/** What gateways and the leader have in common: frames, the connection, heartbeats, and the clock and threads they are given. */
@NullMarked
package io.trunkline.cluster.internal.protocol;

import org.jspecify.annotations.NullMarked;
