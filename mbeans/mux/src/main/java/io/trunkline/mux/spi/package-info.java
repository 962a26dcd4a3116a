/**
 * What Trunkline's other modules use of the multiplexer beside its API: a node's requirements for its stacks, and the
 * files of saved states. It is not for applications.
 */
@NullMarked
package io.trunkline.mux.spi;

import org.jspecify.annotations.NullMarked;
