/** The leader's side: it runs the clustered stores, and attaches the links of every node's gateway to them. */
@NullMarked
package io.trunkline.cluster.internal.leader;

import org.jspecify.annotations.NullMarked;
