package io.trunkline.it.reference;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.trunkline.amqp.AmqpListenerMBean;
import io.trunkline.amqp.RouterNetworkMBean;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.Broker;
import io.trunkline.broker.BrokerMBean;
import io.trunkline.broker.StoreDefinitionMBean;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.StoresMXBean;
import io.trunkline.broker.SubscriptionMXBean;
import io.trunkline.broker.internal.jmx.AlarmsMXBean;
import io.trunkline.broker.internal.jmx.StoreMetricsMXBean;
import io.trunkline.coordination.ClusterCounterMXBean;
import io.trunkline.coordination.ClusterMapMXBean;
import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.LeaseMXBean;
import io.trunkline.coordination.SingletonMXBean;
import io.trunkline.kernel.internal.jmx.DeploymentMXBean;
import io.trunkline.kernel.internal.jmx.KernelMXBean;
import io.trunkline.management.spi.access.ManagementMXBean;
import io.trunkline.management.spi.log.LoggingMXBean;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.StackMXBean;
import io.trunkline.node.internal.certificate.CertificateMXBean;
import io.trunkline.node.spi.NodeMXBean;
import io.trunkline.peering.NodeDirectoryMBean;
import io.trunkline.replication.ReplicationMXBean;
import io.trunkline.router.RouterMBean;
import io.trunkline.router.internal.jmx.ConnectorMXBean;
import io.trunkline.sample.cache.CacheMBean;
import io.trunkline.sample.chat.ChatMBean;
import io.trunkline.sample.counter.CounterMBean;
import io.trunkline.sample.rollcall.RollCallMBean;
import io.trunkline.sample.scheduler.SchedulerMBean;
import io.trunkline.sample.stock.StockMBean;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanFeatureInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.NotCompliantMBeanException;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.TabularType;

/** Writes mbeans.md from the same {@link MBeanInfo} that a JMX console gets. */
final class MBeansPage {
    /** An MBean's section. The note, in Markdown, says what the name patterns cannot. */
    record Section(String title, Class<?> management, List<String> names, String note) {
        Section(String title, Class<?> management, String... names) {
            this(title, management, List.of(names), "");
        }

        Section withNote(String text) {
            return new Section(title, management, names, text);
        }
    }

    static final List<Section> SECTIONS = List.of(
            new Section("Node", NodeMXBean.class, NodeMXBean.OBJECT_NAME),
            new Section("Management", ManagementMXBean.class, ManagementMXBean.NAME),
            new Section("Logging", LoggingMXBean.class, LoggingMXBean.NAME),
            new Section("Certificate", CertificateMXBean.class, CertificateMXBean.OBJECT_NAME),
            new Section("Kernel", KernelMXBean.class, "trunkline:type=Kernel"),
            new Section("Deployment", DeploymentMXBean.class, "trunkline:type=Deployment,name=FILE"),
            new Section("Multiplexer", JChannelFactoryMBean.class, "jgroups.mux:name=Multiplexer"),
            new Section("Stack", StackMXBean.class, "jgroups.mux:type=Stack,name=STACK"),
            new Section("Service", ServiceMXBean.class, "jgroups.mux:type=Service,stack=STACK,name=ID"),
            new Section("Broker", BrokerMBean.class, Broker.NAME),
            new Section(
                    "Channel and Queue",
                    StoreMXBean.class,
                    "trunkline:type=Channel,name=NAME",
                    "trunkline:type=Queue,name=NAME"),
            new Section(
                            "Subscription",
                            SubscriptionMXBean.class,
                            "trunkline:type=Subscription,channel=CHANNEL,name=NAME")
                    .withNote("""
                            The name also has `client=ID` if the subscription belongs to a client id, and `durable=false`
                            if it is not durable.
                            """),
            new Section(
                            "Store definition",
                            StoreDefinitionMBean.class,
                            "DOMAIN:type=Channel,name=NAME",
                            "DOMAIN:type=Queue,name=NAME")
                    .withNote("""
                            Your descriptor declares this MBean under a name of your choice. Its `code` is
                            `io.trunkline.broker.ChannelDefinition` or `io.trunkline.broker.QueueDefinition`.
                            """),
            new Section("Stores", StoresMXBean.class, StoresMXBean.NAME),
            new Section("StoreMetrics", StoreMetricsMXBean.class, StoreMetricsMXBean.NAME),
            new Section("Alarms", AlarmsMXBean.class, AlarmsMXBean.NAME)
                    .withNote("[Metrics and alarms](metrics.md#alarms) lists the kinds of alarm."),
            new Section("Access", AccessMXBean.class, AccessMXBean.NAME),
            new Section("Replication", ReplicationMXBean.class, ReplicationMXBean.NAME),
            new Section("Coordination", CoordinationMXBean.class, CoordinationMXBean.NAME)
                    .withNote(
                            "A node has this MBean once it knows of voters. It has the next four for the names that its applications have opened."),
            new Section("Singleton", SingletonMXBean.class, "trunkline:type=Singleton,name=NAME"),
            new Section("Lock", LeaseMXBean.class, "trunkline:type=Lock,name=NAME"),
            new Section("Counter", ClusterCounterMXBean.class, "trunkline:type=Counter,name=NAME"),
            new Section("Map", ClusterMapMXBean.class, "trunkline:type=Map,name=NAME"),
            new Section("Listener", AmqpListenerMBean.class, "trunkline:type=Listener,name=NAME")
                    .withNote("The listener of a new home is named `amqp`."),
            new Section("Router", RouterMBean.class, "trunkline:type=Router"),
            new Section("RouterNetwork", RouterNetworkMBean.class, "trunkline:type=RouterNetwork"),
            new Section("Connector", ConnectorMXBean.class, "trunkline:type=Connector,name=NAME"),
            new Section("NodeDirectory", NodeDirectoryMBean.class, "trunkline:type=NodeDirectory"),
            new Section("Cache sample", CacheMBean.class, "trunkline.sample:service=Cache"),
            new Section("Chat sample", ChatMBean.class, "trunkline.sample:service=Chat"),
            new Section("Counter sample", CounterMBean.class, "trunkline.sample:service=Counter"),
            new Section("RollCall sample", RollCallMBean.class, "trunkline.sample:service=RollCall"),
            new Section("Scheduler sample", SchedulerMBean.class, "trunkline.sample:service=Scheduler"),
            new Section("Stock sample", StockMBean.class, "trunkline.sample:service=Stock"));

    private final Markdown page = new Markdown();

    /** The composite types that the current section has named, each with its items. */
    private final Map<String, String> composites = new TreeMap<>();

    private MBeansPage() {}

    static String render() throws NotCompliantMBeanException {
        var writer = new MBeansPage();
        writer.page
                .block("# MBeans")
                .block("""
                        A JMX console shows the same descriptions as this page. Every value has an open type, so a client needs
                        none of Trunkline's classes. In an ObjectName below, a word in capitals stands for a name of yours.
                        """)
                .block("""
                        The user `admin` may set the writable attributes and call every operation. The user `monitor` may read
                        the attributes and call the operations that are marked *read-only*. See [Monitoring](monitoring.md).
                        """)
                .table(
                        "MBean | ObjectName",
                        SECTIONS.stream()
                                .map(section -> Markdown.row(
                                        "[" + section.title() + "](" + Markdown.anchor(section.title()) + ")",
                                        names(section)))
                                .toList());
        for (Section section : SECTIONS) {
            writer.describe(section, info(section.management()));
        }
        return writer.page.toString();
    }

    private void describe(Section section, MBeanInfo info) {
        composites.clear();
        page.block("## " + section.title()).block(names(section)).block(Markdown.sentence(info.getDescription()));
        if (!section.note().isEmpty()) {
            page.block(section.note());
        }
        page.table(
                "Attribute | Type | Writable | Description",
                Arrays.stream(info.getAttributes())
                        .sorted(comparing(MBeanAttributeInfo::getName))
                        .map(attribute -> Markdown.row(
                                "`" + attribute.getName() + "`",
                                "`" + type(attribute, attribute.getType()) + "`",
                                attribute.isWritable() ? "yes" : "no",
                                Markdown.sentence(attribute.getDescription())))
                        .toList());
        if (info.getOperations().length > 0) {
            page.block("Operations:")
                    .lines(Arrays.stream(info.getOperations())
                            .sorted(comparing(MBeanOperationInfo::getName)
                                    .thenComparing(operation -> operation.getSignature().length)
                                    .thenComparing(this::signature))
                            .map(this::operation)
                            .toList());
        }
        if (!composites.isEmpty()) {
            page.block("These types arrive as `CompositeData`, with these items:")
                    .lines(List.copyOf(composites.values()));
        }
    }

    private String operation(MBeanOperationInfo operation) {
        List<String> lines = new ArrayList<>();
        lines.add("- `" + signature(operation) + "`"
                + (operation.getImpact() == MBeanOperationInfo.INFO ? " (*read-only*): " : ": ")
                + Markdown.sentence(operation.getDescription()));
        for (MBeanParameterInfo parameter : operation.getSignature()) {
            lines.add("  - `" + parameter.getName() + "`: " + Markdown.sentence(parameter.getDescription()));
        }
        return String.join("\n", lines);
    }

    private String signature(MBeanOperationInfo operation) {
        return type(operation, operation.getReturnType()) + " " + operation.getName()
                + Arrays.stream(operation.getSignature())
                        .map(parameter -> type(parameter, parameter.getType()) + " " + parameter.getName())
                        .collect(joining(", ", "(", ")"));
    }

    private String type(MBeanFeatureInfo feature, String className) {
        boolean primitive = className.matches("[a-z]+");
        return !primitive && feature.getDescriptor().getFieldValue(JMX.OPEN_TYPE_FIELD) instanceof OpenType<?> open
                ? type(open)
                : simpleName(className);
    }

    private String type(OpenType<?> open) {
        if (open instanceof ArrayType<?> array && !array.isPrimitiveArray()) {
            return type(array.getElementOpenType()) + "[]".repeat(array.getDimension());
        }
        if (open instanceof TabularType map) {
            CompositeType row = map.getRowType();
            return "TabularData<" + type(row.getType("key")) + ", " + type(row.getType("value")) + ">";
        }
        if (open instanceof CompositeType composite) {
            String name = simpleName(composite.getTypeName());
            String items = composite.keySet().stream()
                    .map(item -> "`" + item + "` (`" + type(composite.getType(item)) + "`)")
                    .collect(joining(", "));
            composites.put(name, "- `" + name + "`: " + items);
            return name;
        }
        return simpleName(open.getClassName());
    }

    private static String simpleName(String className) {
        try {
            return Class.forName(className, false, MBeansPage.class.getClassLoader())
                    .getSimpleName();
        } catch (ClassNotFoundException primitive) {
            return className;
        }
    }

    private static <T> MBeanInfo info(Class<T> management) throws NotCompliantMBeanException {
        Object stub = Proxy.newProxyInstance(
                management.getClassLoader(), new Class<?>[] {management}, (proxy, method, arguments) -> null);
        return DescribedMBean.of(management.cast(stub), management).getMBeanInfo();
    }

    private static String names(Section section) {
        return section.names().stream().collect(joining("`, `", "`", "`"));
    }
}
