/** Gives disk space back by copying the live entries out of mostly dead segments. */
@NullMarked
package io.trunkline.journal.internal.reclaim;

import org.jspecify.annotations.NullMarked;
