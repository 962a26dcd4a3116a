/** The commands that run nodes, and those that show or change a running one. */
@NullMarked
package io.trunkline.cli.internal.node;

import org.jspecify.annotations.NullMarked;
