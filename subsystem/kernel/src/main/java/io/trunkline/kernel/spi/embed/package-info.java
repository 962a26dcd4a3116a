/** The kernel inside an application server, which brings the deployments and their class loaders. */
@NullMarked
package io.trunkline.kernel.spi.embed;

import org.jspecify.annotations.NullMarked;
