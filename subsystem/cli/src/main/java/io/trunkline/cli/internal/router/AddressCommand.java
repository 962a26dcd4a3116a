package io.trunkline.cli.internal.router;

import io.trunkline.cli.internal.command.CommandGroup;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "address",
        description = "Manages the patterns of routed addresses, whose messages are never stored.",
        subcommands = {
            AddressCommand.Create.class,
            EntityAction.ListAll.class,
            EntityAction.Show.class,
            AddressCommand.Update.class,
            EntityAction.Delete.class
        })
public final class AddressCommand extends CommandGroup {
    static final String PATTERN = "Words split by / or a dot, with * for one word and # for any number.";

    @Command(name = "create", description = "Routes the addresses that match a pattern.")
    static final class Create extends EntityAction.Create {
        @Parameters(paramLabel = "PATTERN", description = PATTERN)
        private String pattern = "";

        @Mixin
        private EntityOptions.OfAddress options = new EntityOptions.OfAddress();

        @Override
        public void checkUsage() {
            options.text("pattern", pattern);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes one.")
    static final class Update extends EntityAction.Update {
        @Option(names = "--pattern", paramLabel = "PATTERN", description = PATTERN)
        private @Nullable String pattern;

        @Mixin
        private EntityOptions.OfAddress options = new EntityOptions.OfAddress();

        @Override
        Map<String, Object> changes() {
            options.text("pattern", pattern);
            return options.attributes();
        }
    }
}
