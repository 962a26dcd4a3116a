/** The commands for users and access lists. */
@NullMarked
package io.trunkline.cli.internal.access;

import org.jspecify.annotations.NullMarked;
