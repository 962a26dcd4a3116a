/**
 * Brings the hosts of a service to the same state after a partition or a restart: compares what they have, chooses the
 * state that wins, and recovers the updates that it lacks.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.merge;

import org.jspecify.annotations.NullMarked;
