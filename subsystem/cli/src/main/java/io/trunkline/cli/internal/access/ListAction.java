package io.trunkline.cli.internal.access;

import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.security.spi.acl.AccessText;
import picocli.CommandLine.Parameters;

/** A subcommand of {@code acl} that is about one name. */
abstract class ListAction extends NodeAction {
    @Parameters(
            index = "0",
            paramLabel = "NAME",
            description = "A store, an address or a folder, which does not have to exist yet. Use / for every address."
                    + " `shop/` and `shop/*` mean `shop`.")
    String name = "";

    @Override
    public void checkUsage() {
        name = AccessText.listName(name);
    }

    final String label() {
        return "list on '" + name + "'";
    }
}
