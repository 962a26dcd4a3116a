/** A node's connection to the leader, which its leases, its hosts and its MBeans share. */
@NullMarked
package io.trunkline.coordination.internal.link;

import org.jspecify.annotations.NullMarked;
