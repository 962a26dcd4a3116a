/** The lanes and memory that stores use, and threads and waits for work that blocks. */
@NullMarked
package io.trunkline.broker.spi.runtime;

import org.jspecify.annotations.NullMarked;
