/** The MBeans of stacks and services. */
@NullMarked
package io.trunkline.mux.internal.jmx;

import org.jspecify.annotations.NullMarked;
