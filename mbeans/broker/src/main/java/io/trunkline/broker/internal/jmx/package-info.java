/** The MBeans of stores. */
@NullMarked
package io.trunkline.broker.internal.jmx;

import org.jspecify.annotations.NullMarked;
