/** The two ends of a link, which carries messages between a client and a destination under credit. */
@NullMarked
package io.trunkline.messaging.spi.link;

import org.jspecify.annotations.NullMarked;
