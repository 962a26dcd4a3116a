/** The index in memory, which says where each live entry's record lies. */
@NullMarked
package io.trunkline.journal.internal.index;

import org.jspecify.annotations.NullMarked;
