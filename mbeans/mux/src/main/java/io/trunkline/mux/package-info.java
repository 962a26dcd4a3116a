/**
 * Lets many services share one JGroups channel. Start at {@link io.trunkline.mux.JChannelFactory}, which hands each
 * service a {@link io.trunkline.mux.MuxChannel}.
 */
@NullMarked
package io.trunkline.mux;

import org.jspecify.annotations.NullMarked;
