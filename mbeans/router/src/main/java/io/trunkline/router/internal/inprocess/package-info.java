/** Sending and receiving for code inside the node, without a socket. */
@NullMarked
package io.trunkline.router.internal.inprocess;

import org.jspecify.annotations.NullMarked;
