package io.trunkline.cli.internal.store;

import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "update", description = "Changes the settings that are given, and no others.", sortOptions = false)
final class UpdateCommand extends StoreCommand.Action {
    @Parameters(paramLabel = "NAME", description = "Its name.")
    private String name = "";

    @Mixin
    private StoreSettingOptions settings = new StoreSettingOptions();

    @Override
    public void checkUsage() {
        if (settings.given().isEmpty()) {
            throw new IllegalArgumentException("no setting is given; name one, such as --ttl 1h");
        }
        SettingsText.forCreate(kind(), name, settings.given()).applyToDefaults(kind(), name);
    }

    @Override
    void run(RemoteStores stores) throws CommandException {
        stores.update(name, settings.given());
        Terminal.out(label(name) + ": updated");
    }
}
