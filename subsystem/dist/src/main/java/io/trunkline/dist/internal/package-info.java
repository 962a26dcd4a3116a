/** The build step that lays out the distribution. None of it ships. */
@NullMarked
package io.trunkline.dist.internal;

import org.jspecify.annotations.NullMarked;
