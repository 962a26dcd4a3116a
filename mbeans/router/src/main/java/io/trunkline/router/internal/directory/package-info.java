/** Which node of a cluster has each local store, and how the nodes agree on who may create a new one. */
@NullMarked
package io.trunkline.router.internal.directory;

import org.jspecify.annotations.NullMarked;
