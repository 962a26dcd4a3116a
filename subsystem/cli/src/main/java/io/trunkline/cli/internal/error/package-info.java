/** The error that a command prints in place of a stack trace. */
@NullMarked
package io.trunkline.cli.internal.error;

import org.jspecify.annotations.NullMarked;
