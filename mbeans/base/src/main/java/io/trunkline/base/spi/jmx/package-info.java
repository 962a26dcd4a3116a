/** Registers our MBeans, names and describes them, and sends their notifications. */
@NullMarked
package io.trunkline.base.spi.jmx;

import org.jspecify.annotations.NullMarked;
