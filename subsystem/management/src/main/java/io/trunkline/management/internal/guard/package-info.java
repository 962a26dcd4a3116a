/** Decides what each caller may see and do on the MBean server. */
@NullMarked
package io.trunkline.management.internal.guard;

import org.jspecify.annotations.NullMarked;
