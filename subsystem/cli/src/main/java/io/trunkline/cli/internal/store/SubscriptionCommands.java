package io.trunkline.cli.internal.store;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.client.RemoteSubscriptions;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands of {@code channel} for durable and shared subscriptions. */
final class SubscriptionCommands {
    private SubscriptionCommands() {}

    @Command(name = "subscriptions", description = "Lists the durable and shared subscriptions, with their backlogs.")
    static final class ListAll extends NodeAction {
        @Parameters(
                arity = "0..1",
                paramLabel = "NAME",
                description = "List only the subscriptions of this channel, or of the channels in this folder.")
        private String folder = "";

        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            var rows = new RemoteSubscriptions(node).list(RemoteStores.within(folder));
            Terminal.list(rows, json, "No subscriptions.");
        }
    }

    @Command(
            name = "unsubscribe",
            description = "Deletes a subscription and its backlog. The subscription must have no consumer.")
    static final class Delete extends NodeAction {
        @Parameters(index = "0", paramLabel = "NAME", description = "The channel's name.")
        private String channel = "";

        @Parameters(index = "1", paramLabel = "SUBSCRIPTION", description = "The subscription's name.")
        private String name = "";

        @Option(
                names = "--client",
                paramLabel = "ID",
                description =
                        "The subscription's client id. It is needed only if several subscriptions have the same name.")
        private @Nullable String clientId;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            new RemoteSubscriptions(node).delete(channel, name, clientId);
            Terminal.out(Printed.line("subscription '" + name + "' of channel '" + channel + "': deleted"));
        }
    }
}
