package io.trunkline.wildfly.internal;

import io.trunkline.broker.BrokerMBean;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.node.spi.settings.NodeOptions;
import io.trunkline.wildfly.internal.runtime.NodeProperties;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.management.Attribute;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.operations.validation.ModelTypeValidator;
import org.jboss.as.controller.operations.validation.ParameterValidator;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;
import org.jboss.dmr.ValueExpression;

/** The stored attributes of {@code /subsystem=trunkline}. A change needs a reload, so each is checked when written. */
final class SubsystemSettings {
    /** These become the system properties that the options of {@code trunkline run} set. */
    static final List<MBeanAttribute> NODE = List.of(
            node(
                    NodeSettings.NAME,
                    "node-name",
                    "The node's name in views; by default it is made of its address and port"),
            node(NodeOptions.CLUSTER, "cluster-name", "Nodes with different cluster names never join"),
            node(
                    NodeOptions.SEEDS,
                    "seeds",
                    "Where other nodes listen, as HOST:PORT,...; by default loopback, ports 7800 to 7804"),
            node(
                    NodeSettings.VOTERS,
                    "voters",
                    "The names of the nodes that first hold clustered stores, ordered services and locks, as A,B,C"),
            node(NodeOptions.ROLE, "role", "core (the default) or spectator"),
            node(
                    NodeSettings.BIND,
                    "bind-address",
                    "The address of the stacks, the router and the listeners; by default 127.0.0.1"),
            node(
                    NodeOptions.DISCOVERY_TIMEOUT,
                    "discovery-timeout",
                    "How long a starting node looks for others, such as 3s"),
            new MBeanAttribute(
                    NodeSettings.PORT_OFFSET,
                    builder("port-offset", ModelType.INT)
                            .setValidator(nodeValidator(NodeSettings.PORT_OFFSET))
                            .setDefaultValue(
                                    new ModelNode(new ValueExpression("${jboss.socket.binding.port-offset:0}")))
                            .build(),
                    "The number that is added to the ports 5672, 7800, 7830 and 7860"),
            new MBeanAttribute(
                    NodeSettings.HOME,
                    builder("home", ModelType.STRING)
                            .setDefaultValue(new ModelNode("trunkline"))
                            .build(),
                    "The directory of conf/stacks.xml and the data; a relative one is under the server's base directory"),
            new MBeanAttribute(
                    NodeProperties.INSECURE,
                    builder("insecure", ModelType.BOOLEAN)
                            .setDefaultValue(ModelNode.FALSE)
                            .build(),
                    "Whether bind-address may be other than loopback, although nothing is encrypted"));

    static final List<MBeanAttribute> FACTORY = Stream.concat(
                    Stream.of(MBeanAttribute.setting(
                            JChannelFactoryMBean.class,
                            "MultiplexerConfig",
                            SimpleAttributeDefinitionBuilder::setRestartAllServices)),
                    Stream.of(
                                    "ExposeChannels",
                                    "ExposeProtocols",
                                    "ExpectedServices",
                                    "RegistrationTimeoutMillis",
                                    "TransferTimeoutMillis",
                                    "WindowBytes",
                                    "RetentionBytes",
                                    "SpoolBytes")
                            .map(SubsystemSettings::factory))
            .toList();

    static final List<MBeanAttribute> BROKER = List.of(MBeanAttribute.setting(
            BrokerMBean.class, "AutoCreate", SimpleAttributeDefinitionBuilder::setRestartAllServices));

    static final List<MBeanAttribute> ALL =
            Stream.of(NODE, FACTORY, BROKER).flatMap(List::stream).toList();

    private SubsystemSettings() {}

    private static SimpleAttributeDefinitionBuilder builder(String name, ModelType type) {
        return new SimpleAttributeDefinitionBuilder(name, type, true)
                .setAllowExpression(true)
                .setRestartAllServices();
    }

    private static MBeanAttribute node(String property, String name, String description) {
        return new MBeanAttribute(
                property,
                builder(name, ModelType.STRING)
                        .setValidator(nodeValidator(property))
                        .build(),
                description);
    }

    private static ParameterValidator nodeValidator(String property) {
        return (name, value) -> {
            if (isLiteral(value)) {
                var alone = new Properties();
                alone.setProperty(property, value.asString());
                MBeanOperations.call(() -> NodeProperties.read(alone));
            }
        };
    }

    /** A factory that is never created opens nothing, and refuses a value as the real one would. */
    private static MBeanAttribute factory(String attribute) {
        ModelType type = MBeanAttribute.settings(JChannelFactoryMBean.class, attribute)
                .get(0)
                .definition()
                .getType();
        return MBeanAttribute.setting(JChannelFactoryMBean.class, attribute, builder -> builder.setRestartAllServices()
                .setValidator((name, value) -> {
                    new ModelTypeValidator(type, true, true).validateParameter(name, value);
                    if (type == ModelType.LONG && isLiteral(value)) {
                        MBeanOperations.call(() -> {
                            new JChannelFactory().setAttribute(new Attribute(attribute, value.asLong()));
                            return true;
                        });
                    }
                }));
    }

    private static boolean isLiteral(ModelNode value) {
        return value.isDefined() && value.getType() != ModelType.EXPRESSION;
    }
}
