/** What each node announces to its cluster, whether its name is free, and which router dials which. */
@NullMarked
package io.trunkline.peering.internal.directory;

import org.jspecify.annotations.NullMarked;
