/**
 * The leader's side: it runs the clustered stores, and attaches the links of every node's gateway to them.
 *
 * <p>A message is charged to its publisher's node until it has its outcome, and to the leader too. The nodes' windows, which
 * they fill without asking, share 1/16 of the leader's budget, up to 16 MB each; one client connection gets half of what is
 * free for each address. Anything more needs a reservation. A message that is too large for the leader is rejected, but its
 * link is closed instead if an earlier leader may have stored it.
 *
 * <p>Messages on their way to one node's subscribers take up to a quarter of that node's budget, plus one message. Beyond
 * that, each subscriber gets 128 KB at a time, and larger messages wait.
 */
@NullMarked
package io.trunkline.cluster.internal.leader;

import org.jspecify.annotations.NullMarked;
