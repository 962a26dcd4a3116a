/**
 * What one host knows of a service's state: which updates it has applied, which are spooled, and which missing hosts
 * they are spooled for.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.state;

import org.jspecify.annotations.NullMarked;
