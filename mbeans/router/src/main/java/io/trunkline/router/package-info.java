/** The router as an MBean. */
@NullMarked
package io.trunkline.router;

import org.jspecify.annotations.NullMarked;
