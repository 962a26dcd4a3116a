/** A store as a state machine over records. Nothing here has a thread, a clock or a link. */
@NullMarked
package io.trunkline.broker.internal.state;

import org.jspecify.annotations.NullMarked;
