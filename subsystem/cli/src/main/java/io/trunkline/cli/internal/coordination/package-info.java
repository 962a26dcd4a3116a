/** The commands for singletons and locks. */
@NullMarked
package io.trunkline.cli.internal.coordination;

import org.jspecify.annotations.NullMarked;
