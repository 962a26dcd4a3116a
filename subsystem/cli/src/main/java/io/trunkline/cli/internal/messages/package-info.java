/** The commands that publish, subscribe and peek. */
@NullMarked
package io.trunkline.cli.internal.messages;

import org.jspecify.annotations.NullMarked;
