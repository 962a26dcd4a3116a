/** The journal as its users see it: numbered entries that change atomically and durably. */
@NullMarked
package io.trunkline.journal.spi;

import org.jspecify.annotations.NullMarked;
