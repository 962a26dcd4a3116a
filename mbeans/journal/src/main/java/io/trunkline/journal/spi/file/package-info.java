/** Opens, checks and repairs a journal that lies in a directory. */
@NullMarked
package io.trunkline.journal.spi.file;

import org.jspecify.annotations.NullMarked;
