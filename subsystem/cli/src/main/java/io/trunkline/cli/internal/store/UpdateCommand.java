package io.trunkline.cli.internal.store;

import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "update",
        description = {
            "Changes the settings that you give, and leaves the others as they are.",
            "The options' defaults apply only when a store is created.",
            "The new settings also apply to stored messages, so a shorter time to live or a lower"
                    + " capacity can remove some. If a descriptor defines the ${PARENT-COMMAND-NAME}, its"
                    + " settings return at the next deployment or start."
        },
        footer = "trunkline ${PARENT-COMMAND-NAME} update orders --max-bytes 500MB",
        sortOptions = false)
final class UpdateCommand extends StoreCommand.Action {
    @Parameters(paramLabel = "NAME", description = "The ${PARENT-COMMAND-NAME}'s name.")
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
