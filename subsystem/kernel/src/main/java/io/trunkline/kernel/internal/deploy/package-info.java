/** Turns the files of a directory into modules and MBeans, and swaps them as the files change. */
@NullMarked
package io.trunkline.kernel.internal.deploy;

import org.jspecify.annotations.NullMarked;
