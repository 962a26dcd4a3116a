/** A node's way to the clustered stores: its connection to the leader, its copy of their definitions, and its requests. */
@NullMarked
package io.trunkline.cluster.internal.gateway;

import org.jspecify.annotations.NullMarked;
