/** Saves a service's state to a file when its last host leaves, and loads it at the next start. */
@NullMarked
package io.trunkline.mux.internal.runtime.savedstate;

import org.jspecify.annotations.NullMarked;
