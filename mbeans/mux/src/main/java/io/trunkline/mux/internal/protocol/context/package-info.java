/** What all parts of one member's protocol share: its address, view, time and limits, and the way to send frames. */
@NullMarked
package io.trunkline.mux.internal.protocol.context;

import org.jspecify.annotations.NullMarked;
