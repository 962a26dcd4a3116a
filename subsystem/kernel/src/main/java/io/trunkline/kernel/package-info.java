/** Deploys MBeans from a directory and runs their lifecycle. Start at {@link io.trunkline.kernel.Kernel}. */
@NullMarked
package io.trunkline.kernel;

import org.jspecify.annotations.NullMarked;
