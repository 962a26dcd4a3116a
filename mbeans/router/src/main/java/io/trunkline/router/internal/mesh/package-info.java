/** What the routers of a cluster announce to each other, and which of them connects to which. */
@NullMarked
package io.trunkline.router.internal.mesh;

import org.jspecify.annotations.NullMarked;
