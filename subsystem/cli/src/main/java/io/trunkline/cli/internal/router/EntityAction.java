package io.trunkline.cli.internal.router;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteEntities;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.messaging.spi.address.EntityType;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A subcommand that acts on a running router's entities of one type. */
abstract class EntityAction extends NodeAction {

    abstract void run(RemoteEntities entities) throws CommandException;

    /** The command above is named after the type, as {@code link-route} is after {@code LINK_ROUTE}. */
    EntityType type() {
        return EntityType.valueOf(spec.parent().name().toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    @Override
    public final void actOn(NodeClient node) throws CommandException {
        try {
            run(new RemoteEntities(node, type()));
        } catch (CommandException e) {
            // Only the router knows what a good pattern is.
            if (e.getCause() != null && e.getCause().getCause() instanceof IllegalArgumentException refusal) {
                throw usageError(refusal);
            }
            throw e;
        }
    }

    final String typeInWords() {
        return type() == EntityType.LINK_ROUTE ? "link route" : type().label();
    }

    final void report(@Nullable Object name, String news) {
        Terminal.out(Printed.line(typeInWords() + " '" + name + "': " + news));
    }

    /** A command that makes or changes one entity. */
    abstract static class Change extends EntityAction {
        @Option(names = "--json", description = "Print the result as one JSON object.")
        private boolean json;

        final Map<String, Object> attributes = new LinkedHashMap<>();

        final void print(Map<String, Object> result, String news) {
            if (json) {
                Terminal.out(Json.write(result));
            } else {
                report(result.get("name"), news);
            }
        }
    }

    abstract static class Create extends Change {
        @Option(
                names = "--name",
                paramLabel = "NAME",
                description = "The name of the new entry (default: its pattern, or its HOST:PORT).")
        void name(String name) {
            attributes.put("name", name);
        }

        @Override
        final void run(RemoteEntities entities) throws CommandException {
            print(entities.create(attributes), "created");
        }
    }

    abstract static class Update extends Change {
        @Parameters(paramLabel = "NAME", description = "The name that 'list' shows.")
        private String name = "";

        abstract Map<String, Object> changes() throws CommandException;

        @Override
        public final void checkUsage() throws CommandException {
            attributes.putAll(changes());
            if (attributes.isEmpty()) {
                throw new IllegalArgumentException("nothing to change; give at least one option");
            }
        }

        @Override
        final void run(RemoteEntities entities) throws CommandException {
            print(entities.update(name, attributes), "updated");
        }
    }

    @Command(name = "list", description = "Lists every ${PARENT-COMMAND-NAME}.")
    static final class ListAll extends EntityAction {
        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        void run(RemoteEntities entities) throws CommandException {
            Terminal.list(entities.list(), json, "There is no " + typeInWords() + ".");
        }
    }

    @Command(name = "show", description = "Shows the details of one ${PARENT-COMMAND-NAME}.")
    static final class Show extends EntityAction {
        @Parameters(paramLabel = "NAME", description = "The name that 'list' shows.")
        private String name = "";

        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        void run(RemoteEntities entities) throws CommandException {
            Map<String, Object> values = entities.read(name);
            Terminal.out(json ? Json.write(values) : Printed.fields(values));
        }
    }

    @Command(name = "delete", description = "Deletes one ${PARENT-COMMAND-NAME}.")
    static final class Delete extends EntityAction {
        @Parameters(paramLabel = "NAME", description = "The name that 'list' shows.")
        private String name = "";

        @Override
        void run(RemoteEntities entities) throws CommandException {
            entities.delete(name);
            report(name, "deleted");
        }
    }
}
