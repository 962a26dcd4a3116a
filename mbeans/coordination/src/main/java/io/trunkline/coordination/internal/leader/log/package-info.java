/** The leader's ordered logs: it numbers and stores the hosts' entries, sends them to every host, and keeps their snapshots. */
@NullMarked
package io.trunkline.coordination.internal.leader.log;

import org.jspecify.annotations.NullMarked;
