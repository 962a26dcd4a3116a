/** Who a caller is, and the rights that a caller can have. */
@NullMarked
package io.trunkline.security.spi;

import org.jspecify.annotations.NullMarked;
