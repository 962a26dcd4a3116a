/** How a write, a link or a transaction ends: accepted, refused or unknown, and why. */
@NullMarked
package io.trunkline.messaging.spi.outcome;

import org.jspecify.annotations.NullMarked;
