/**
 * Which members there are and which services they host: announcements, service views, membership events, and the
 * recovery of a member that was paused or excluded.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.membership;

import org.jspecify.annotations.NullMarked;
