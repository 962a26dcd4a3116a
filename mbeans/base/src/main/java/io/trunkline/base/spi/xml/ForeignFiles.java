package io.trunkline.base.spi.xml;

import java.util.List;
import java.util.Optional;

/** Recognises the configuration files of related products, which users try as stack files and as descriptors. */
public final class ForeignFiles {
    /**
     * A kind of file is known by the beginning of its namespace, or by its root.
     *
     * @param root as {@code name}, or as {@code name/child} where the name alone is too common
     */
    private record Kind(String namespace, String root, String name, String advice) {
        boolean matches(XmlElement element) {
            return (!namespace.isEmpty() && element.namespace().startsWith(namespace))
                    || root.equals(element.name())
                    || element.children().stream().anyMatch(child -> root.equals(element.name() + "/" + child.name()));
        }
    }

    private static final String STORES = "Create its queues and topics with 'trunkline queue create' and"
            + " 'trunkline channel create', and its users with 'trunkline user add'";
    private static final String BEANS = "Declare each bean as an <mbean> in a NAME-service.xml, whose root is <server>";

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "urn:jboss:domain:",
                    "server/extensions",
                    "a WildFly or JBoss EAP server configuration",
                    "To reuse a JGroups stack, write each <transport type=\"X\"> and <protocol type=\"X\"> as <X/> in the"
                            + " <config> of a stack file, with its properties and its socket binding's port as"
                            + " attributes. To run Trunkline inside WildFly, see docs/reference/wildfly.md"),
            new Kind(
                    "urn:infinispan:",
                    "infinispan",
                    "an Infinispan configuration",
                    "Give it to Infinispan, which can run on a MuxChannel. To reuse its JGroups stack, take the file"
                            + " that its <stack-file> names, or copy the protocols of its <stack> into the <config> of a"
                            + " stack file"),
            new Kind("urn:activemq", "configuration/core", "an ActiveMQ Artemis broker configuration", STORES),
            new Kind("urn:hornetq", "", "a HornetQ configuration", STORES),
            new Kind("http://activemq.apache.org/schema", "beans/broker", "an ActiveMQ configuration", STORES),
            new Kind(
                    "urn:jboss:jbosscache",
                    "jbosscache",
                    "a JBoss Cache configuration",
                    "To reuse its JGroups stack, copy the protocols of its <jgroupsConfig> into the <config> of a stack"
                            + " file"),
            new Kind("urn:jboss:bean-deployer", "deployment/bean", "a JBoss Microcontainer bean file", BEANS),
            new Kind("http://www.springframework.org/schema/beans", "", "a Spring bean file", BEANS),
            new Kind(
                    "",
                    "datasources",
                    "a JBoss data source file",
                    "A node has no data sources; put the JDBC driver in lib/ of its home, and connect by URL"),
            new Kind(
                    "urn:jboss:deployment-structure",
                    "jboss-deployment-structure",
                    "a WildFly deployment structure",
                    "Name an archive's dependencies under Dependencies: in its manifest"),
            new Kind(
                    "",
                    "fork-stacks",
                    "the configuration of JGroups' FORK protocol",
                    "Name it in the attribute config of <FORK> in a stack"),
            new Kind(
                    "",
                    "RelayConfiguration",
                    "the configuration of JGroups' relay protocol",
                    "Name it in the attribute config of <relay.RELAY3> in a stack"));

    private ForeignFiles() {}

    /** Says what kind of file this is and what to do, if it is one that Trunkline knows and does not read. */
    public static Optional<String> describe(XmlElement root) {
        // Our own files are read whatever namespace their authors have copied into them.
        boolean own = root.name().equals("config")
                || root.name().equals("protocol_stacks")
                || !root.children("mbean").isEmpty();
        return KINDS.stream()
                .filter(kind -> !own && kind.matches(root))
                .findFirst()
                .map(kind -> "this is %s, not a stack file or a service descriptor. %s"
                        .formatted(kind.name(), kind.advice()));
    }
}
