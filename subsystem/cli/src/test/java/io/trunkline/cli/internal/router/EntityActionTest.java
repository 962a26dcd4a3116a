package io.trunkline.cli.internal.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.address.EntityType;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class EntityActionTest {
    private static Stream<EntityType> types(CommandLine command) {
        return command.getCommandSpec().userObject() instanceof EntityAction action
                ? Stream.of(action.type())
                : command.getSubcommands().values().stream().flatMap(EntityActionTest::types);
    }

    @Test
    void everyCommandNamesATypeAndEveryTypeHasACommand() {
        Stream<CommandLine> commands =
                Stream.of(new AddressCommand(), new RouterCommand()).map(CommandLine::new);

        assertThat(commands.flatMap(EntityActionTest::types)).containsOnly(EntityType.values());
    }
}
