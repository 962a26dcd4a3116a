/**
 * Delivers each sender's batches reliably and in order: numbering, credit, resends, and the agreement on the last batch
 * of a sender that has gone.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.delivery;

import org.jspecify.annotations.NullMarked;
