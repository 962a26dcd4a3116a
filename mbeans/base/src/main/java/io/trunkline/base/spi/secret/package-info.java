/** The secret by which nodes without TLS know each other. */
@NullMarked
package io.trunkline.base.spi.secret;

import org.jspecify.annotations.NullMarked;
