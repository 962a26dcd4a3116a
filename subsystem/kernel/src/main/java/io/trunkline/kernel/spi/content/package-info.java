/** Takes private copies of deployed files, and reads what is in them. */
@NullMarked
package io.trunkline.kernel.spi.content;

import org.jspecify.annotations.NullMarked;
