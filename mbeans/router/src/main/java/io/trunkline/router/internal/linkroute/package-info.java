/** Link routes, which send each matching link whole to the least loaded broker or node. */
@NullMarked
package io.trunkline.router.internal.linkroute;

import org.jspecify.annotations.NullMarked;
