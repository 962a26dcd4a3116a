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

@Command(name = "create", description = "Creates one, which outlasts restarts.", sortOptions = false)
abstract class CreateCommand extends StoreCommand.Action {
    @Parameters(paramLabel = "NAME", description = "Its name and AMQP address, with / between folders.")
    private String name = "";

    @Mixin
    private StoreSettingOptions options = new StoreSettingOptions();

    @Option(
            names = "--clustered",
            description = "Keep it on the voters, or fail. With voters, this is the default where the type allows.")
    private boolean clustered;

    @Option(names = "--local", description = "Keep it on this node alone, although there are voters.")
    private boolean local;

    @Command(name = "create")
    static final class OfChannel extends CreateCommand {
        @Option(
                names = "--key",
                paramLabel = "NAME[:DEPTH]",
                description = "Keep only the newest DEPTH events (default: 1) for each value of this property. It can"
                        + " be repeated.")
        private List<String> keys = new ArrayList<>();

        @Option(names = "--merge", description = "Merge deltas into each key's value. It needs one key, of depth 1.")
        private boolean merge;

        @Override
        Map<String, String> ofKind() {
            return Map.of("keys", String.join(",", keys), "merge", Boolean.toString(merge));
        }
    }

    @Command(name = "create")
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
