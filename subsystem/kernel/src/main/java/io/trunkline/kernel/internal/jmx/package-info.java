/** The MBeans of the kernel itself. */
@NullMarked
package io.trunkline.kernel.internal.jmx;

import org.jspecify.annotations.NullMarked;
