package io.trunkline.cli.internal.command;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.error.CommandException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A subcommand of a {@link CommandGroup}, which acts on the running node. */
public abstract class NodeAction implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // set by picocli
    public CommandSpec spec;

    /** Throws {@link IllegalArgumentException} for a usage error, before the node is looked for. */
    public void checkUsage() throws CommandException {}

    public abstract void actOn(NodeClient node) throws CommandException;

    public final CommandGroup group() {
        CommandSpec above = spec.parent();
        while (!(above.userObject() instanceof CommandGroup)) {
            above = above.parent();
        }
        return (CommandGroup) above.userObject();
    }

    public final ParameterException usageError(IllegalArgumentException e) {
        return new ParameterException(spec.commandLine(), Printed.line(String.valueOf(e.getMessage())), e);
    }

    @Override
    public final Integer call() throws CommandException {
        try {
            checkUsage();
        } catch (IllegalArgumentException e) {
            throw usageError(e);
        }
        try (NodeClient node = group().connect()) {
            actOn(node);
        }
        return 0;
    }
}
