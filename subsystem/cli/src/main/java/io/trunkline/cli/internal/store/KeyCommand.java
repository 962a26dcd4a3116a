package io.trunkline.cli.internal.store;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.client.StoredEvents;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands of {@code channel} that act on one value of a key. */
abstract class KeyCommand extends StoreCommand.Action {
    @Parameters(index = "0", paramLabel = "NAME", description = "The channel's name.")
    String name = "";

    @Parameters(index = "1", paramLabel = "VALUE", description = "The value of the key property.")
    String value = "";

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "The name of the key property. It is needed only if the channel has several keys.")
    private @Nullable String key;

    final Object[] arguments() {
        return key == null ? new Object[] {value} : new Object[] {key, value};
    }

    @Command(
            name = "get",
            description = {
                "Shows the newest message whose key has the given value.",
                "The exit status is 1 if there is no such message."
            },
            footer = "trunkline channel get prices TEA")
    static final class Get extends KeyCommand {
        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        void run(RemoteStores stores) throws CommandException {
            Map<String, Object> event = stores.value(name, arguments());
            Terminal.out(json ? Json.write(event) : StoredEvents.fields(event));
        }
    }

    @Command(
            name = "delete-key",
            description = {
                "Removes every message whose key has the given value, and tells the subscribers.",
                "The exit status is 1 if there is no such message."
            })
    static final class Delete extends KeyCommand {
        @Override
        void run(RemoteStores stores) throws CommandException {
            if (!stores.deleteKey(name, arguments())) {
                throw new CommandException(label(name) + " has no event with the value '" + Printed.line(value) + "'");
            }
            Terminal.out(label(name) + ": key '" + Printed.line(value) + "' deleted");
        }
    }
}
