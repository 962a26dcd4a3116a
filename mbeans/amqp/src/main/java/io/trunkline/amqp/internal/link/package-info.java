/** What all of a client's links share: attach and detach, link names, and dynamic nodes. */
@NullMarked
package io.trunkline.amqp.internal.link;

import org.jspecify.annotations.NullMarked;
