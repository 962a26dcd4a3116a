package io.trunkline.cli.internal.command;

import picocli.CommandLine.Mixin;

/** A command that takes {@code --home} as its first option. */
public abstract class HomeCommand extends LeafCommand {
    @Mixin
    HomeOption homeOption = new HomeOption();
}
