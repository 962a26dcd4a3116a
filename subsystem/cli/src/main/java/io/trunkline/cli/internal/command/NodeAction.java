package io.trunkline.cli.internal.command;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Model.CommandSpec;

/** A subcommand of a {@link CommandGroup}, which acts on the running node. */
public abstract class NodeAction extends LeafCommand {
    public abstract void actOn(NodeClient node) throws CommandException;

    public final CommandGroup group() {
        CommandSpec above = spec.parent();
        while (!(above.userObject() instanceof CommandGroup)) {
            above = above.parent();
        }
        return (CommandGroup) above.userObject();
    }

    @Override
    protected final int execute() throws CommandException {
        try (NodeClient node = group().connect(home())) {
            actOn(node);
        }
        return 0;
    }
}
