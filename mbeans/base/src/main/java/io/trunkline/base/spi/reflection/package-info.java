/** Reflective calls into the code of applications. */
@NullMarked
package io.trunkline.base.spi.reflection;

import org.jspecify.annotations.NullMarked;
