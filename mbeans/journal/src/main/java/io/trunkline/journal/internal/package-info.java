/** What the broker needs of a journal. Not for applications. */
@NullMarked
package io.trunkline.journal.internal;

import org.jspecify.annotations.NullMarked;
