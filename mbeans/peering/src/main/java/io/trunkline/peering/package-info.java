/** The MBean by which the nodes of a cluster find each other. */
@NullMarked
package io.trunkline.peering;

import org.jspecify.annotations.NullMarked;
