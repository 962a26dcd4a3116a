/**
 * What Trunkline's other modules use of the multiplexer beside its API: a node's requirements for its stacks, the files
 * of saved states, and a service through which nodes find each other. It is not for applications.
 */
@NullMarked
package io.trunkline.mux.spi;

import org.jspecify.annotations.NullMarked;
