package io.trunkline.cli.internal.store;

import io.trunkline.base.spi.text.Json;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.OpenData;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.Converters;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code channel} and {@code queue}, which share most subcommands. */
public abstract class StoreCommand extends CommandGroup {
    private final Kind kind;

    StoreCommand(Kind kind) {
        this.kind = kind;
    }

    @Command(
            name = "channel",
            description = "Manages channels. Every subscriber of a channel gets each message.",
            subcommands = {
                CreateCommand.OfChannel.class,
                UpdateCommand.class,
                ListAll.class,
                Show.class,
                Purge.class,
                Delete.class,
                KeyCommand.Get.class,
                KeyCommand.Delete.class,
                SubscriptionCommands.ListAll.class,
                SubscriptionCommands.Delete.class
            })
    public static final class Channel extends StoreCommand {
        Channel() {
            super(Kind.CHANNEL);
        }
    }

    @Command(
            name = "queue",
            description = "Manages queues. A queue gives each message to one consumer.",
            subcommands = {
                CreateCommand.OfQueue.class,
                UpdateCommand.class,
                ListAll.class,
                Show.class,
                Purge.class,
                Delete.class
            })
    public static final class Queue extends StoreCommand {
        Queue() {
            super(Kind.QUEUE);
        }
    }

    /** A subcommand, which acts on the stores of its group's kind. */
    abstract static class Action extends NodeAction {
        abstract void run(RemoteStores stores) throws CommandException;

        final Kind kind() {
            return ((StoreCommand) group()).kind;
        }

        final String label(String name) {
            return StoreSettings.word(kind()) + " '" + name + "'";
        }

        @Override
        public final void actOn(NodeClient node) throws CommandException {
            run(new RemoteStores(node, kind()));
        }
    }

    @Command(
            name = "list",
            description = {
                "Lists the ${PARENT-COMMAND-NAME}s, with the number of messages in each.",
                "If any of them is clustered, the list also shows which ones are, and their leader."
            })
    static final class ListAll extends Action {
        @Parameters(
                arity = "0..1",
                paramLabel = "NAME",
                description = "List only the ${PARENT-COMMAND-NAME} of this name, or those in this folder.")
        private String folder = "";

        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        void run(RemoteStores stores) throws CommandException {
            List<Map<String, Object>> rows = stores.list(folder);
            if (!json && rows.stream().noneMatch(row -> Objects.equals(row.get("clustered"), true))) {
                rows.forEach(row -> row.keySet().removeAll(List.of("clustered", "leader")));
            }
            Terminal.list(rows, json, "No " + StoreSettings.word(kind()) + "s.");
        }
    }

    @Command(
            name = "show",
            description = "Shows a ${PARENT-COMMAND-NAME}'s settings, counters and consumers, and explains why"
                    + " messages are not flowing.",
            footer = "trunkline ${PARENT-COMMAND-NAME} show orders")
    static final class Show extends Action {
        @Parameters(paramLabel = "NAME", description = "The ${PARENT-COMMAND-NAME}'s name.")
        private String name = "";

        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        void run(RemoteStores stores) throws CommandException {
            Map<String, Object> values = stores.show(name);
            if (json) {
                Terminal.out(Json.write(values));
                return;
            }
            List<Map<String, Object>> consumers = new ArrayList<>();
            for (Map<String, Object> consumer : OpenData.rows(values.remove("consumerDetails"))) {
                Map<String, Object> clientFirst = new LinkedHashMap<>(Map.of("client", ""));
                clientFirst.putAll(consumer);
                consumers.add(clientFirst);
            }
            List<Map<String, Object>> subscriptions = OpenData.rows(values.remove("subscriptionDetails"));
            Object diagnosis = values.remove("diagnosis");
            values.remove("leader", "");
            Terminal.out(Printed.fields(values));
            Stream.of(consumers, subscriptions)
                    .filter(rows -> !rows.isEmpty())
                    .forEach(rows -> Terminal.out("\n" + Printed.table(rows)));
            Terminal.out("\n" + diagnosis);
        }
    }

    @Command(
            name = "purge",
            description = {
                "Removes all messages from a ${PARENT-COMMAND-NAME}, or those in a range of ids.",
                "Purged messages do not go to the dead-letter queue."
            },
            footer = "trunkline ${PARENT-COMMAND-NAME} purge orders --from 100 --to 199")
    static final class Purge extends Action {
        @Parameters(paramLabel = "NAME", description = "The ${PARENT-COMMAND-NAME}'s name.")
        private String name = "";

        @Option(
                names = "--from",
                paramLabel = "ID",
                converter = Converters.Natural.class,
                description = "The first id to remove (default: the oldest).")
        private long firstId;

        @Option(
                names = "--to",
                paramLabel = "ID",
                converter = Converters.Natural.class,
                description = "The last id to remove (default: the newest).")
        private long lastId = Long.MAX_VALUE;

        @Override
        public void checkUsage() {
            if (firstId > lastId) {
                throw new IllegalArgumentException("--from " + firstId + " is above --to " + lastId + "; swap them");
            }
        }

        @Override
        void run(RemoteStores stores) throws CommandException {
            long removed = stores.purge(name, firstId, lastId);
            Terminal.out(label(name) + ": " + removed + (removed == 1 ? " event" : " events") + " purged");
        }
    }

    @Command(
            name = "delete",
            description = "Deletes a ${PARENT-COMMAND-NAME} with its messages, and closes the links of its"
                    + " publishers and consumers.")
    static final class Delete extends Action {
        @Parameters(paramLabel = "NAME", description = "The ${PARENT-COMMAND-NAME}'s name.")
        private String name = "";

        @Override
        void run(RemoteStores stores) throws CommandException {
            stores.delete(name);
            Terminal.out(label(name) + ": deleted");
        }
    }
}
