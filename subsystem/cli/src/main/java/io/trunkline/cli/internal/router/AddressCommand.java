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
        description = {
            "Manages routed addresses, whose messages go straight to consumers and are never stored.",
            "Changes apply at once, and survive a restart."
        },
        subcommands = {
            AddressCommand.Create.class,
            EntityAction.ListAll.class,
            EntityAction.Show.class,
            AddressCommand.Update.class,
            EntityAction.Delete.class
        })
public final class AddressCommand extends CommandGroup {
    static final String PATTERN = "An address pattern. Its words are separated by / or a dot. * matches one word, and #"
            + " matches any number of words.";

    @Command(
            name = "create",
            description = "Routes the addresses that match a pattern.",
            footer = "trunkline address create 'prices/#' --treatment multicast")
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

    @Command(
            name = "update",
            description = "Changes the pattern or the treatment of a routed address.",
            footer = "trunkline address update 'prices/#' --treatment closest")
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
