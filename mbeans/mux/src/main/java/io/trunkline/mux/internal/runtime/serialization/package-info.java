/** Encodes the application's messages inside a batch, and reads their objects through a filter. */
@NullMarked
package io.trunkline.mux.internal.runtime.serialization;

import org.jspecify.annotations.NullMarked;
