package io.trunkline.cli.internal.command;

import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command without subcommands. It checks its usage, and then does its work. */
public abstract class LeafCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // set by picocli
    protected CommandSpec spec;

    /** Throws {@link IllegalArgumentException} for a usage error. */
    protected void checkUsage() throws CommandException {}

    /** Returns the exit status. */
    protected abstract int execute() throws CommandException, IOException, InterruptedException;

    /** For a command that has a {@link HomeOption}, of its own or from its group. */
    protected final Home home() {
        return new Home(spec.findOption("--home").getValue());
    }

    protected final ParameterException usageError(IllegalArgumentException e) {
        return new ParameterException(spec.commandLine(), Printed.line(String.valueOf(e.getMessage())), e);
    }

    @Override
    public final Integer call() throws CommandException, IOException, InterruptedException {
        try {
            checkUsage();
        } catch (IllegalArgumentException e) {
            throw usageError(e);
        }
        return execute();
    }
}
