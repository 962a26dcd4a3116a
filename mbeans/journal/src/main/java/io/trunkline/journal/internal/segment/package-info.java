/** The journal's files: their format, how they are read and written, and which of them are current. */
@NullMarked
package io.trunkline.journal.internal.segment;

import org.jspecify.annotations.NullMarked;
