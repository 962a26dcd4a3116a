/** Files that survive a power cut, and that only their owner can read. */
@NullMarked
package io.trunkline.base.spi.files;

import org.jspecify.annotations.NullMarked;
