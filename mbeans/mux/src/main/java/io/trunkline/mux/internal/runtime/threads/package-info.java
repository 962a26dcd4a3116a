/** The multiplexer's thread pool, the executors that keep tasks in order on it, and its throttled warnings. */
@NullMarked
package io.trunkline.mux.internal.runtime.threads;

import org.jspecify.annotations.NullMarked;
