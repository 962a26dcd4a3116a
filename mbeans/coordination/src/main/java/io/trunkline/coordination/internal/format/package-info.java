/** What nodes and the leader must agree on: where things lie in the journal, how entries are weighed, and how things are named. */
@NullMarked
package io.trunkline.coordination.internal.format;

import org.jspecify.annotations.NullMarked;
