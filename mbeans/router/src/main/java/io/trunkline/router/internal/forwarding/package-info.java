/**
 * Routed addresses: choosing the consumers of each message, and sending it hop by hop towards them.
 *
 * <p>The sender's router weighs each other router by its number of consumers, and that router picks the consumer. Each
 * router advertises how many deliveries its consumers would hold, and is sent no more while there is another choice.
 * Balanced messages that wait for over 0.1 s move on to any router with room. All senders to one address share 1/8 of
 * the memory budget, and neighbours may fill 7/8 of it.
 */
@NullMarked
package io.trunkline.router.internal.forwarding;

import org.jspecify.annotations.NullMarked;
