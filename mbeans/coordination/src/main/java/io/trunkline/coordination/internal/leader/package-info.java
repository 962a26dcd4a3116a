/** The leader's side: it takes the nodes' connections, and passes their requests to the leases and the logs, under one lock. */
@NullMarked
package io.trunkline.coordination.internal.leader;

import org.jspecify.annotations.NullMarked;
