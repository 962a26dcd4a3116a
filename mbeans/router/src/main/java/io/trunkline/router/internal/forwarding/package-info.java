/** Routed addresses: choosing the consumers of each message, and sending it hop by hop towards them. */
@NullMarked
package io.trunkline.router.internal.forwarding;

import org.jspecify.annotations.NullMarked;
