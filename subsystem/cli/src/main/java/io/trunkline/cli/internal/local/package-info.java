/** Clusters of node processes on this machine, for the demo and for tests. */
@NullMarked
package io.trunkline.cli.internal.local;

import org.jspecify.annotations.NullMarked;
