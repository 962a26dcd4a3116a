/** What both sides of a carried link use: its handle, and the size of its messages on the heap. */
@NullMarked
package io.trunkline.peering.spi.link;

import org.jspecify.annotations.NullMarked;
