package io.trunkline.cli.internal.store;

import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = {
            "Creates a ${PARENT-COMMAND-NAME}. Its definition survives a restart.",
            "On a node with voters, a new store is clustered by default. It is local if its type is"
                    + " neither persistent nor mixed, if its dead-letter queue is local, or if it is named"
                    + " NAME/dead and NAME is local. You cannot change between local and clustered later."
        },
        sortOptions = false)
abstract class CreateCommand extends StoreCommand.Action {
    @Parameters(
            paramLabel = "NAME",
            description = "The ${PARENT-COMMAND-NAME}'s name, which is also its AMQP address. It can have up to 255"
                    + " characters, and / separates folders.")
    private String name = "";

    @Mixin
    private StoreSettingOptions options = new StoreSettingOptions();

    @Option(names = "--clustered", description = "Replicate the store on the voters, and fail if that is not possible.")
    private boolean clustered;

    @Option(names = "--local", description = "Keep the store on this node only, even if the cluster has voters.")
    private boolean local;

    @Command(
            name = "create",
            footer = {"trunkline channel create news --ttl 1h", "trunkline channel create prices --key symbol --merge"})
    static final class OfChannel extends CreateCommand {
        @Option(
                names = "--key",
                paramLabel = "NAME[:DEPTH]",
                description = "Use the message property NAME as a key, and keep only the newest DEPTH messages for each"
                        + " of its values (default: 1). Repeat the option for several keys.")
        private List<String> keys = new ArrayList<>();

        @Option(
                names = "--merge",
                description =
                        "Merge each delta into the current value of its key. This needs exactly one key, of depth 1.")
        private boolean merge;

        @Override
        Map<String, String> ofKind() {
            return Map.of("keys", String.join(",", keys), "merge", Boolean.toString(merge));
        }
    }

    @Command(
            name = "create",
            footer = {
                "trunkline queue create jobs --capacity 10000",
                "trunkline queue create orders --delivery-limit 5 --redelivery-delay 1s:1m"
            })
    static final class OfQueue extends CreateCommand {}

    /** The settings that only a channel has. */
    Map<String, String> ofKind() {
        return Map.of();
    }

    private Map<String, String> given() {
        Map<String, String> given = options.given();
        given.putAll(ofKind());
        return given;
    }

    private StoreSettings settings() {
        return SettingsText.forCreate(kind(), name, given()).applyToDefaults(kind(), name);
    }

    @Override
    public final void checkUsage() {
        if (clustered && local) {
            throw new IllegalArgumentException("--clustered and --local exclude each other; give one of them");
        }
        settings();
    }

    @Override
    final void run(RemoteStores stores) throws CommandException {
        Map<String, String> given = given();
        if (clustered || local) {
            given.put(SettingsText.CLUSTERED, Boolean.toString(clustered));
        }
        boolean onVoters = stores.create(name, given);
        Terminal.out(label(name) + ": created, " + (onVoters ? "clustered" : "local to this node"));
        Terminal.out(RetentionText.of(settings(), onVoters));
    }
}
