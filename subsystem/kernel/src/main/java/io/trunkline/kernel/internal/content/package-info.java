/** Takes private copies of deployed files, and reads what is in them. */
@NullMarked
package io.trunkline.kernel.internal.content;

import org.jspecify.annotations.NullMarked;
