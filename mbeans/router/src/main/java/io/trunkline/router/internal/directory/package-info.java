/**
 * Which node of a cluster has each local store, and how the nodes agree on who may create a new one.
 *
 * <p>Each node keeps what it has heard in its journal. A router that is joined only by a connector takes no part. First
 * use of NAME/dead goes to the node that has NAME, and without voters NAME likewise follows NAME/dead.
 */
@NullMarked
package io.trunkline.router.internal.directory;

import org.jspecify.annotations.NullMarked;
