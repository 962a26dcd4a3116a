/**
 * Keeps each view to members that can all exchange messages. Only {@code ConnectivityCheck} has threads and a stack;
 * the other classes have no clock or socket, so a simulation can drive them.
 */
@NullMarked
package io.trunkline.mux.internal.connectivity;

import org.jspecify.annotations.NullMarked;
