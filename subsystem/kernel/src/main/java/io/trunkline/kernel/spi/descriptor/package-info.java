/** Reads service descriptors. Nothing here needs the classes that they name. */
@NullMarked
package io.trunkline.kernel.spi.descriptor;

import org.jspecify.annotations.NullMarked;
