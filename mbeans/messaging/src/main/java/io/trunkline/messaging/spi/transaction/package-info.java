/** A transaction, as a listener sees it. */
@NullMarked
package io.trunkline.messaging.spi.transaction;

import org.jspecify.annotations.NullMarked;
