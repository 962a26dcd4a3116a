/** What the user of a Raft group supplies, and the values that describe a group. It starts a node from {@code spi.node}. */
@NullMarked
package io.trunkline.raft.spi;

import org.jspecify.annotations.NullMarked;
