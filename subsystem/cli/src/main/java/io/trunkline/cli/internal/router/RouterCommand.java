package io.trunkline.cli.internal.router;

import io.trunkline.broker.Broker;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteEntities;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.cli.internal.router.EntityAction.Delete;
import io.trunkline.cli.internal.router.EntityAction.ListAll;
import io.trunkline.cli.internal.router.EntityAction.Show;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.RouterTransport;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "router",
        description = "Joins routers and brokers, and shows the network.",
        subcommands = {
            RouterCommand.Connect.class,
            RouterCommand.Connectors.class,
            RouterCommand.Listeners.class,
            RouterCommand.LinkRoutes.class,
            RouterCommand.Nodes.class,
            RouterCommand.Routes.class,
            RouterCommand.Connections.class,
            RouterCommand.Links.class,
            RouterCommand.Forget.class
        })
public final class RouterCommand extends CommandGroup {

    @Command(name = "connect", description = "Keeps a connection to another router, or changes that connection's cost.")
    static final class Connect extends EntityAction.Change {
        @Parameters(paramLabel = "HOST:PORT", description = "The other router's port is 7830 plus its port offset.")
        private String target = "";

        @Option(names = "--cost", paramLabel = "N", description = "What a path pays for it (default: 1).")
        private @Nullable String cost;

        private RouterTransport.Endpoint endpoint = new RouterTransport.Endpoint("", 0);
        private int checkedCost;

        @Override
        EntityType type() {
            return EntityType.CONNECTOR;
        }

        @Override
        public void checkUsage() {
            endpoint = EntityOptions.endpoint(target, 1);
            checkedCost = cost == null ? 0 : EntityOptions.number("--cost", cost, 1);
        }

        @Override
        void run(RemoteEntities entities) throws CommandException {
            Map<String, Object> connector = entities.connect(endpoint.host(), endpoint.port(), checkedCost);
            print(connector, connector.get("state") + ", at cost " + connector.get("cost"));
        }
    }

    @Command(name = "forget", description = "Frees the names of the stores of a node that is gone for good.")
    static final class Forget extends NodeAction {
        @Parameters(paramLabel = "NODE", description = "The node's name.")
        private String gone = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            Terminal.out(
                    "node " + gone + ": forgotten; store names freed: " + node.invoke(Broker.NAME, "forgetNode", gone));
        }
    }

    @Command(
            name = "connector",
            description = "Manages the connections that this router keeps to routers and brokers.",
            subcommands = {CreateConnector.class, ListAll.class, Show.class, UpdateConnector.class, Delete.class})
    static final class Connectors {}

    @Command(name = "create", description = "Keeps a connection to a router or a broker.")
    static final class CreateConnector extends EntityAction.Create {
        @Parameters(paramLabel = "HOST:PORT", description = "Where to connect.")
        private String target = "";

        @Mixin
        private EntityOptions.OfConnector options = new EntityOptions.OfConnector();

        @Override
        public void checkUsage() throws CommandException {
            options.place(target, 1);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes one.")
    static final class UpdateConnector extends EntityAction.Update {
        @Option(names = "--to", paramLabel = "HOST:PORT", description = "Where to connect.")
        private @Nullable String target;

        @Mixin
        private EntityOptions.OfConnector options = new EntityOptions.OfConnector();

        @Override
        Map<String, Object> changes() throws CommandException {
            options.place(target, 1);
            return options.attributes();
        }
    }

    @Command(
            name = "listener",
            description = "Manages the ports for AMQP clients and for other routers.",
            subcommands = {CreateListener.class, ListAll.class, Show.class, UpdateListener.class, Delete.class})
    static final class Listeners {}

    @Command(name = "create", description = "Opens a port.")
    static final class CreateListener extends EntityAction.Create {
        @Parameters(paramLabel = "HOST:PORT", description = "Where to listen; port 0 takes a free one.")
        private String place = "";

        @Mixin
        private EntityOptions.OfListener options = new EntityOptions.OfListener();

        @Override
        public void checkUsage() {
            options.place(place, 0);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes one.")
    static final class UpdateListener extends EntityAction.Update {
        @Option(names = "--at", paramLabel = "HOST:PORT", description = "Where to listen.")
        private @Nullable String place;

        @Mixin
        private EntityOptions.OfListener options = new EntityOptions.OfListener();

        @Override
        Map<String, Object> changes() {
            options.place(place, 0);
            return options.attributes();
        }
    }

    @Command(
            name = "link-route",
            description = "Manages the patterns whose links go whole to a broker, or to another node's stores.",
            subcommands = {CreateLinkRoute.class, ListAll.class, Show.class, UpdateLinkRoute.class, Delete.class})
    static final class LinkRoutes {}

    @Command(name = "create", description = "Routes the links whose addresses match a pattern.")
    static final class CreateLinkRoute extends EntityAction.Create {
        @Parameters(paramLabel = "PATTERN", description = AddressCommand.PATTERN)
        private String pattern = "";

        @Mixin
        private EntityOptions.OfLinkRoute options = new EntityOptions.OfLinkRoute();

        @Override
        public void checkUsage() {
            options.text("pattern", pattern);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes one.")
    static final class UpdateLinkRoute extends EntityAction.Update {
        @Option(names = "--pattern", paramLabel = "PATTERN", description = AddressCommand.PATTERN)
        private @Nullable String pattern;

        @Mixin
        private EntityOptions.OfLinkRoute options = new EntityOptions.OfLinkRoute();

        @Override
        Map<String, Object> changes() {
            options.text("pattern", pattern);
            return options.attributes();
        }
    }

    @Command(
            name = "node",
            description = "Shows the routers of the network, and the paths to them.",
            subcommands = {ListAll.class, Show.class})
    static final class Nodes {}

    @Command(
            name = "route",
            description = "Shows the addresses in use, with their senders and consumers.",
            subcommands = {ListAll.class, Show.class})
    static final class Routes {}

    @Command(
            name = "connection",
            description = "Shows the open connections.",
            subcommands = {ListAll.class, Show.class})
    static final class Connections {}

    @Command(
            name = "link",
            description = "Shows the router's links.",
            subcommands = {ListAll.class, Show.class})
    static final class Links {}
}
