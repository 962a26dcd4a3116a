/** Reads MBeans that may be missing. */
@NullMarked
package io.trunkline.management.internal.jmx;

import org.jspecify.annotations.NullMarked;
