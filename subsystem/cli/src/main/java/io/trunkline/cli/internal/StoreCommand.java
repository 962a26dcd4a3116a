package io.trunkline.cli.internal;

import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreSettings.Kind;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.node.CommandException;
import io.trunkline.cli.internal.node.Home;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** {@code channel} and {@code queue}, which have the same subcommands. */
abstract class StoreCommand {
    private final Kind kind;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The node's home directory (default: ./trunkline-home).")
    private Path home = Path.of("trunkline-home");

    StoreCommand(Kind kind) {
        this.kind = kind;
    }

    @Command(
            name = "channel",
            description = "Manages channels, whose every subscriber gets each event.",
            subcommands = {CreateCommand.class, ListAll.class, Show.class, Purge.class, Delete.class})
    static final class Channel extends StoreCommand {
        Channel() {
            super(Kind.CHANNEL);
        }
    }

    @Command(
            name = "queue",
            description = "Manages queues, which give each event to one consumer.",
            subcommands = {CreateCommand.OfQueue.class, ListAll.class, Show.class, Purge.class, Delete.class})
    static final class Queue extends StoreCommand {
        Queue() {
            super(Kind.QUEUE);
        }
    }

    /** A subcommand, which acts on the running node. */
    abstract static class Action implements Callable<Integer> {
        @Spec
        @SuppressWarnings("NullAway.Init") // set by picocli
        CommandSpec spec;

        /** Throws {@link IllegalArgumentException} for a usage error, before the node is looked for. */
        void checkUsage() {}

        abstract void run(RemoteStores stores) throws CommandException;

        final Kind kind() {
            return group().kind;
        }

        final String label(String name) {
            return StoreSettings.word(kind()) + " '" + name + "'";
        }

        private StoreCommand group() {
            return (StoreCommand) spec.parent().userObject();
        }

        @Override
        public final Integer call() throws CommandException {
            try {
                checkUsage();
            } catch (IllegalArgumentException e) {
                throw new ParameterException(spec.commandLine(), Printed.line(String.valueOf(e.getMessage())), e);
            }
            try (NodeClient node = NodeClient.connect(new Home(group().home))) {
                run(new RemoteStores(node, kind()));
            }
            return 0;
        }
    }

    @Command(name = "list", description = "Lists them, with their depths.")
    static final class ListAll extends Action {
        @Parameters(arity = "0..1", paramLabel = "NAME", description = "Only this one, or those in this folder.")
        private String folder = "";

        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        void run(RemoteStores stores) throws CommandException {
            List<Map<String, Object>> rows = stores.list(folder);
            if (json) {
                Terminal.out(Printed.json(rows));
            } else {
                Terminal.out(rows.isEmpty() ? "No " + StoreSettings.word(kind()) + "s." : Printed.table(rows));
            }
        }
    }

    @Command(name = "show", description = "Shows one's settings, figures and consumers, and why nothing is flowing.")
    static final class Show extends Action {
        @Parameters(paramLabel = "NAME", description = "Its name.")
        private String name = "";

        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        void run(RemoteStores stores) throws CommandException {
            Map<String, Object> values = stores.show(name);
            if (json) {
                Terminal.out(Printed.json(values));
                return;
            }
            List<Map<String, Object>> consumers = new ArrayList<>();
            for (Map<String, Object> consumer : RemoteStores.rows(values.remove("consumerDetails"))) {
                Map<String, Object> clientFirst = new LinkedHashMap<>(Map.of("client", ""));
                clientFirst.putAll(consumer);
                consumers.add(clientFirst);
            }
            Object diagnosis = values.remove("diagnosis");
            Terminal.out(Printed.fields(values));
            if (!consumers.isEmpty()) {
                Terminal.out("\n" + Printed.table(consumers));
            }
            Terminal.out("\n" + diagnosis);
        }
    }

    @Command(name = "purge", description = "Removes one's events: all of them, or a range of ids.")
    static final class Purge extends Action {
        @Parameters(paramLabel = "NAME", description = "Its name.")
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
        void checkUsage() {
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

    @Command(name = "delete", description = "Deletes one with its events, and closes its links.")
    static final class Delete extends Action {
        @Parameters(paramLabel = "NAME", description = "Its name.")
        private String name = "";

        @Override
        void run(RemoteStores stores) throws CommandException {
            stores.delete(name);
            Terminal.out(label(name) + ": deleted");
        }
    }
}
