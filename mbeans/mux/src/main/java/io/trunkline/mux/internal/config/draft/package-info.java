/**
 * A stack's protocols and attributes while they are translated and checked, with the catalogue that they are checked
 * against and the problems that are found.
 */
@NullMarked
package io.trunkline.mux.internal.config.draft;

import org.jspecify.annotations.NullMarked;
