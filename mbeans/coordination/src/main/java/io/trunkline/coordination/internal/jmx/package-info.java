/** The MBeans of coordination as a whole, and of each lock and singleton. */
@NullMarked
package io.trunkline.coordination.internal.jmx;

import org.jspecify.annotations.NullMarked;
