/** The {@code trunkline} command and its subcommands. */
@NullMarked
package io.trunkline.cli.internal;

import org.jspecify.annotations.NullMarked;
