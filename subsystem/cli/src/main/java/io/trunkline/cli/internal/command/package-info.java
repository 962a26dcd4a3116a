/** What the commands share: common options, groups of subcommands, and the terminal. */
@NullMarked
package io.trunkline.cli.internal.command;

import org.jspecify.annotations.NullMarked;
