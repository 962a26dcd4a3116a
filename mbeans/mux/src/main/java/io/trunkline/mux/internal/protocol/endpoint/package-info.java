/**
 * What the protocol asks of the application's side of a service. The runtime and the simulation implement these
 * interfaces.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.endpoint;

import org.jspecify.annotations.NullMarked;
