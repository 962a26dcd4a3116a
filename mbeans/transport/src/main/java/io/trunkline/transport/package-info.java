/** Two JGroups protocols for networks without IP multicast: a transport on Netty, and discovery through seeds. */
@NullMarked
package io.trunkline.transport;

import org.jspecify.annotations.NullMarked;
