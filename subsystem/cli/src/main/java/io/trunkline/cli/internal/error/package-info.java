/** The error that a command prints in place of a stack trace. */
/** One running node: its home, its settings, its boot and its shutdown. */
@NullMarked
package io.trunkline.cli.internal.error;

import org.jspecify.annotations.NullMarked;
