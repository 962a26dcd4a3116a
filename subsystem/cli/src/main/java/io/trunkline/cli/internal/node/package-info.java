/** One running node: its home, its settings, its boot and its shutdown. */
@NullMarked
package io.trunkline.cli.internal.node;

import org.jspecify.annotations.NullMarked;
