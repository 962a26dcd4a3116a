/** The entry point of the command line. */
@NullMarked
package io.trunkline.cli.internal;

import org.jspecify.annotations.NullMarked;
