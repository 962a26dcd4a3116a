/** Copies a running journal. */
@NullMarked
package io.trunkline.journal.internal.backup;

import org.jspecify.annotations.NullMarked;
