/** Who belongs to the group: a node's stored identity, founding a group, and changing its voters. */
@NullMarked
package io.trunkline.raft.internal.membership;

import org.jspecify.annotations.NullMarked;
