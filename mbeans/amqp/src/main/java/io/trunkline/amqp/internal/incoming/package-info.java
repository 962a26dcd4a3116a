/** The links on which a client sends, and a message's way from its first frame to its destination and its outcome. */
@NullMarked
package io.trunkline.amqp.internal.incoming;

import org.jspecify.annotations.NullMarked;
