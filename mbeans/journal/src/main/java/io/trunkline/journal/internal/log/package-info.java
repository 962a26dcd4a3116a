/** The threads that append to the log and read from it. */
@NullMarked
package io.trunkline.journal.internal.log;

import org.jspecify.annotations.NullMarked;
