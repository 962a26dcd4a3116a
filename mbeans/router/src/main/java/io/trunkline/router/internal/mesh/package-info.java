/** The router's part in the node directory, which names the other routers of its cluster. */
@NullMarked
package io.trunkline.router.internal.mesh;

import org.jspecify.annotations.NullMarked;
