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
        description = {
            "Connects the node to other routers and to outside brokers, and shows the router network.",
            "Changes apply at once, and survive a restart."
        },
        footer = {"trunkline router node list", "trunkline router link list --json"},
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

    @Command(
            name = "connect",
            description = "Creates a connector to another router. If the connector exists, this changes its cost.",
            footer = "trunkline router connect node2:7830 --cost 5")
    static final class Connect extends EntityAction.Change {
        @Parameters(paramLabel = "HOST:PORT", description = "The other router. Its port is 7830 plus its port offset.")
        private String target = "";

        @Option(
                names = "--cost",
                paramLabel = "N",
                description = "The cost of this connection, from 1 to 65535 (default: 1 for a new connector). Routers"
                        + " choose the path of lowest total cost.")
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

    @Command(
            name = "forget",
            description = {
                "Frees the store names of a node that will never come back, or that has been renamed.",
                "The command reaches only the nodes that are running. Repeat it if a node that was"
                        + " stopped brings the names back."
            })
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
            description = "Manages connectors. A connector keeps a connection open to another router or to an"
                    + " outside broker.",
            subcommands = {CreateConnector.class, ListAll.class, Show.class, UpdateConnector.class, Delete.class})
    static final class Connectors {}

    @Command(
            name = "create",
            description = "Creates a connector to another router or to an outside broker.",
            footer = "trunkline router connector create broker1:5672 --role broker --name artemis")
    static final class CreateConnector extends EntityAction.Create {
        @Parameters(paramLabel = "HOST:PORT", description = "The host and port to connect to.")
        private String target = "";

        @Mixin
        private EntityOptions.OfConnector options = new EntityOptions.OfConnector();

        @Override
        public void checkUsage() throws CommandException {
            options.place(target, 1);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes the connector's settings that you give, and keeps the others.")
    static final class UpdateConnector extends EntityAction.Update {
        @Option(names = "--to", paramLabel = "HOST:PORT", description = "The host and port to connect to.")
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
            description = "Manages listeners. A listener is a port for AMQP clients or for other routers.",
            subcommands = {CreateListener.class, ListAll.class, Show.class, UpdateListener.class, Delete.class})
    static final class Listeners {}

    @Command(
            name = "create",
            description = "Creates a listener, and opens its port.",
            footer = "trunkline router listener create 127.0.0.1:5700 --name second")
    static final class CreateListener extends EntityAction.Create {
        @Parameters(
                paramLabel = "HOST:PORT",
                description = "The address and port to listen on. Port 0 chooses a free port.")
        private String place = "";

        @Mixin
        private EntityOptions.OfListener options = new EntityOptions.OfListener();

        @Override
        public void checkUsage() {
            options.place(place, 0);
            attributes.putAll(options.attributes());
        }
    }

    @Command(name = "update", description = "Changes the listener's settings that you give, and keeps the others.")
    static final class UpdateListener extends EntityAction.Update {
        @Option(
                names = "--at",
                paramLabel = "HOST:PORT",
                description = "The address and port to listen on. Port 0 chooses a free port.")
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
            description = "Manages link routes. A link route passes a client's link on to an outside broker, or to"
                    + " another node's stores.",
            subcommands = {CreateLinkRoute.class, ListAll.class, Show.class, UpdateLinkRoute.class, Delete.class})
    static final class LinkRoutes {}

    @Command(
            name = "create",
            description = "Creates a link route for the addresses that match a pattern.",
            footer = "trunkline router link-route create 'legacy.#' --connector artemis")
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

    @Command(name = "update", description = "Changes the link route's settings that you give, and keeps the others.")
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
            description = "Shows the routers of the network, with the next hop and the cost of the path to each.",
            subcommands = {ListAll.class, Show.class})
    static final class Nodes {}

    @Command(
            name = "route",
            description = {
                "Shows the addresses in use, with their senders and consumers.",
                "An entry's name is a letter and its address. M is an ordinary address, L is in _local, T is on one"
                        + " router and A is on all routers. R is a router, and Z is a pattern. C is a link route for"
                        + " clients that send, and D is one for clients that receive."
            },
            subcommands = {ListAll.class, Show.class})
    static final class Routes {}

    @Command(
            name = "connection",
            description = "Shows the open connections.",
            subcommands = {ListAll.class, Show.class})
    static final class Connections {}

    @Command(
            name = "link",
            description = {
                "Shows the router's links, with their credit and their unacknowledged messages.",
                "A link to a store, or to one of this node's outside brokers, has the kind 'direct' and"
                        + " shows no counters."
            },
            subcommands = {ListAll.class, Show.class})
    static final class Links {}
}
