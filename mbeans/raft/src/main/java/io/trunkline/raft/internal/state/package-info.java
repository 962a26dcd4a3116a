/** The journal that a replica applies the log to, and the format of the entries. */
@NullMarked
package io.trunkline.raft.internal.state;

import org.jspecify.annotations.NullMarked;
