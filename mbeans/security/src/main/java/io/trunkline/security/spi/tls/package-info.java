/** A node's certificate, and whom it trusts. */
@NullMarked
package io.trunkline.security.spi.tls;

import org.jspecify.annotations.NullMarked;
