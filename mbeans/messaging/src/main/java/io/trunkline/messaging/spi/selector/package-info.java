/** JMS message selectors: their parser and their evaluation. */
@NullMarked
package io.trunkline.messaging.spi.selector;

import org.jspecify.annotations.NullMarked;
