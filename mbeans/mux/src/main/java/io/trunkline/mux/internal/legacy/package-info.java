/**
 * Translates the stack files of older JGroups releases to today's protocols and attributes, by the rules in
 * translations.txt.
 */
@NullMarked
package io.trunkline.mux.internal.legacy;

import org.jspecify.annotations.NullMarked;
