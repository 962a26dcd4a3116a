/** Gathers an application's messages into batches for the protocol, and turns delivered batches back into messages. */
@NullMarked
package io.trunkline.mux.internal.runtime.delivery;

import org.jspecify.annotations.NullMarked;
