package io.trunkline.wildfly.internal;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.amqp.AmqpListenerMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.broker.Broker;
import io.trunkline.broker.ChannelDefinition;
import io.trunkline.broker.QueueDefinition;
import io.trunkline.broker.StoreDefinitionMBean;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.wildfly.internal.runtime.NodeDescriptors;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.dmr.ModelNode;

/**
 * A type of child resource. Each such resource is one MBean that the kernel deploys.
 *
 * @param type the key {@code type} of the MBean that has its figures
 * @param code the class of the MBean that has its settings
 */
record ResourceType(
        String type, Class<?> code, String description, List<MBeanAttribute> settings, List<MBeanAttribute> figures) {
    private static final List<MBeanAttribute> STORE_SETTINGS = MBeanAttribute.settings(
            StoreDefinitionMBean.class,
            "Type",
            "Ttl",
            "Capacity",
            "WhenFull",
            "DeadStore",
            "DeliveryLimit",
            "MaxBytes",
            "RedeliveryDelay",
            "Clustered");
    private static final List<MBeanAttribute> KEY_SETTINGS =
            MBeanAttribute.settings(StoreDefinitionMBean.class, "Keys", "Merge");

    static final ResourceType LISTENER = of(
            "Listener",
            AmqpListener.class,
            AmqpListenerMBean.class,
            "A port for AMQP 1.0 clients. A change applies at once, and closes its connections",
            MBeanAttribute.settings(
                    AmqpListenerMBean.class,
                    "BindAddress",
                    "Port",
                    "Insecure",
                    "MaxMessageBytes",
                    "MaxFrameBytes",
                    "MaxConnections",
                    "MaxSessionsPerConnection",
                    "MaxLinksPerSession",
                    "MaxLinks",
                    "IdleTimeoutMillis",
                    "HandshakeTimeoutMillis",
                    "MemoryWaitMillis",
                    "MaxTransactions",
                    "MaxTransactionBytes",
                    "MaxTransactionOperations",
                    "TransactionTimeoutMillis",
                    "DetachedLinkTimeoutMillis"));
    static final ResourceType CHANNEL = of(
            "Channel",
            ChannelDefinition.class,
            StoreMXBean.class,
            "A store that delivers each message to every subscriber",
            Stream.concat(STORE_SETTINGS.stream(), KEY_SETTINGS.stream()).toList());
    static final ResourceType QUEUE = of(
            "Queue",
            QueueDefinition.class,
            StoreMXBean.class,
            "A store that delivers each message to one consumer",
            STORE_SETTINGS);
    static final List<ResourceType> ALL = List.of(LISTENER, CHANNEL, QUEUE);

    private static ResourceType of(
            String type, Class<?> code, Class<?> running, String description, List<MBeanAttribute> settings) {
        return new ResourceType(type, code, description, settings, MBeanAttribute.figures(running, settings));
    }

    /** Its name in addresses and in XML. */
    String key() {
        return type.toLowerCase(Locale.ROOT);
    }

    boolean isStore() {
        return code != AmqpListener.class;
    }

    String deployment(String name) {
        return key() + "/" + name;
    }

    ObjectName running(String name) {
        return objectName(type, name);
    }

    DeploymentSpec guest(String name, OperationContext context, ModelNode model) throws OperationFailedException {
        ObjectName own = isStore() ? objectName(code.getSimpleName(), name) : running(name);
        var bare = new BeanSpec(
                deployment(name), own, code.getName(), List.of(), List.of(), Set.of(ObjectNames.of(Broker.NAME)), null);
        return new DeploymentSpec(
                deployment(name),
                List.of(NodeDescriptors.with(bare, MBeanAttribute.resolve(settings, context, model))),
                List.of(),
                null);
    }

    private static ObjectName objectName(String type, String name) {
        return ObjectNames.of("trunkline:type=" + type + ",name=" + ObjectNames.value(name));
    }
}
