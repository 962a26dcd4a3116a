/** Makes threads, runs tasks in order on them, and watches those without which a node cannot serve. */
@NullMarked
package io.trunkline.base.spi.threads;

import org.jspecify.annotations.NullMarked;
