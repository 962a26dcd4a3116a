package io.trunkline.cli.internal.messages;

import io.trunkline.cli.internal.client.AmqpClient;
import io.trunkline.cli.internal.command.PasswordOptions;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Who {@code publish} and {@code subscribe} log in as. */
final class LoginOptions {
    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Log in as this user (default: admin, with the home's password). Give 'anonymous' to"
                    + " connect without a login.")
    private String user = Caller.ADMIN;

    @Mixin
    private PasswordOptions password = new PasswordOptions();

    boolean usesInput() {
        return password.usesInput();
    }

    AmqpClient connect(Home home) throws CommandException, IOException {
        if (user.equals(Caller.ANONYMOUS)) {
            return AmqpClient.connect(home, user, "");
        }
        boolean fromHome = user.equals(Caller.ADMIN) && !password.isGiven();
        return AmqpClient.connect(home, user, fromHome ? null : password.read(user, false));
    }
}
