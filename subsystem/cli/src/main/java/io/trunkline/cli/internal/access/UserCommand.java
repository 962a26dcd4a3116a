package io.trunkline.cli.internal.access;

import io.trunkline.base.spi.text.Json;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.PasswordOptions;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.acl.AccessText;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "user",
        description = {
            "Manages the users who can log in over AMQP.",
            "Nodes with voters share their users. On any other node, these commands also work while"
                    + " the node is stopped."
        },
        subcommands = {
            UserCommand.Add.class,
            UserCommand.ListAll.class,
            UserCommand.Password.class,
            UserCommand.Remove.class
        })
public final class UserCommand extends CommandGroup {
    @Override
    public NodeClient connect(Home home) throws CommandException {
        return NodeClient.connectOrOpen(home);
    }

    private abstract static class WithPassword extends NodeAction {
        @Parameters(
                paramLabel = "NAME",
                description =
                        "The user's name, which is case-sensitive. It has up to 128 characters, and no comma, * or space.")
        String name = "";

        @Mixin
        private PasswordOptions source = new PasswordOptions();

        String password = "";

        @Override
        public void checkUsage() throws CommandException {
            checkName();
            password = AccessText.newPassword(source.read(name, true));
            if (!password.equals(password.strip())) {
                Terminal.err("trunkline: the password begins or ends with a space, which is part of it");
            }
        }

        abstract void checkName();
    }

    @Command(
            name = "add",
            description = {
                "Adds a user.",
                "A node without users admits any name and password as anonymous. Once it has a user, it"
                        + " refuses a wrong name or password."
            },
            footer = "trunkline user add ann --password-stdin < ann.password")
    static final class Add extends WithPassword {
        @Override
        void checkName() {
            AccessText.newUser(name);
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "addUser", name, password);
            Terminal.out("user '" + name + "': added");
        }
    }

    @Command(name = "password", description = "Changes a user's password. The user's open connections stay open.")
    static final class Password extends WithPassword {
        @Override
        void checkName() {
            if (name.equals(Caller.ADMIN)) {
                throw new IllegalArgumentException(
                        "admin's password is in " + home().passwordFile() + "; change it there, and restart the node");
            }
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "changePassword", name, password);
            Terminal.out("user '" + name + "': password changed");
        }
    }

    @Command(
            name = "remove",
            description = "Removes a user, closes the user's connections, and removes the user from every access list.")
    static final class Remove extends NodeAction {
        @Parameters(paramLabel = "NAME", description = "The user's name.")
        private String name = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "removeUser", name);
            Terminal.out("user '" + name + "': removed");
            if (node.strings(AccessMXBean.NAME, "Users").isEmpty()) {
                Terminal.out("No user is left, so any name and password is now admitted, as anonymous."
                        + " Beyond loopback only admin is, and the node will not start again without a user.");
            }
        }
    }

    @Command(name = "list", description = "Lists the users who have been added.")
    static final class ListAll extends NodeAction {
        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            List<String> names = node.strings(AccessMXBean.NAME, "Users");
            if (json) {
                Terminal.out(Json.write(
                        names.stream().map(name -> Map.of("name", name)).toList()));
            } else {
                Terminal.out(names.isEmpty() ? "No users." : String.join("\n", names));
            }
        }
    }
}
