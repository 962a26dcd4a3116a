/** A deployment's state, and the errors of deployments and of their MBeans. */
@NullMarked
package io.trunkline.kernel.spi;

import org.jspecify.annotations.NullMarked;
