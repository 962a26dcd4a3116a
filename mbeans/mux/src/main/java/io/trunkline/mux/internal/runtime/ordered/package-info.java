/** Sends and delivers the multicasts of an ordered service, which go through a replicated log instead of the stack. */
@NullMarked
package io.trunkline.mux.internal.runtime.ordered;

import org.jspecify.annotations.NullMarked;
