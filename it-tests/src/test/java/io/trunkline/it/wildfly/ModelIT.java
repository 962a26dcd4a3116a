package io.trunkline.it.wildfly;

import static io.trunkline.it.wildfly.WildFly.SUBSYSTEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestNode;
import io.trunkline.kernel.spi.content.FileTrees;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;

/** The subsystem as jboss-cli shows it. */
class ModelIT {
    private static final String SCHEMA = "docs/schema/trunkline_1_0.xsd";

    private final WildFly server = WildFly.shared();
    private final Cli cli = server.cli();

    @Test
    void storesServeJmsAndOutlastAReload() throws Exception {
        String orders = SUBSYSTEM + "/queue=orders";
        String odd = SUBSYSTEM + "/queue=\"z/dead, <é>\"";
        cli.run(odd + ":add");
        cli.run(orders + ":add(type=persistent,capacity=\"${orders.capacity:100}\",dead-store=\"z/dead, <é>\")");
        cli.run(SUBSYSTEM + "/channel=prices:add(keys=symbol,merge=true)");
        try (JMSContext jms = connect()) {
            List.of("one", "two", "three").forEach(text -> jms.createProducer().send(jms.createQueue("orders"), text));
            for (String price : List.of("1", "2")) {
                jms.createProducer().setProperty("symbol", "ACME").send(jms.createTopic("prices"), price);
            }
        }
        assertThat(read(orders, "depth")).isEqualTo("3");
        cli.run(orders + ":write-attribute(name=ttl,value=1h)");
        cli.run(SUBSYSTEM + ":write-attribute(name=window-bytes,value=3000000)");
        assertThat(read("", "server-state")).isEqualTo("reload-required");
        assertStoredXmlIsValid();

        server.reload();

        assertThat(server.get(TestNode.FACTORY, "WindowBytes")).isEqualTo(3_000_000L);
        assertThat(server.get("trunkline:type=Queue,name=orders", "TtlMillis")).isEqualTo(3_600_000L);
        assertThat(server.get("trunkline:type=Queue,name=orders", "Capacity")).isEqualTo(100L);
        assertThat(server.get("trunkline:type=Queue,name=orders", "DeadStore")).isEqualTo("z/dead, <é>");
        assertThat(read(odd, "depth")).isEqualTo("0");
        assertThat(server.get("trunkline:type=Channel,name=prices", "Merge")).isEqualTo(true);
        assertThat(read(SUBSYSTEM + "/channel=prices", "live-keys")).isEqualTo("1");
        assertThat(cli.run(SUBSYSTEM + "/channel=prices:purge")).isEqualTo("1");
        try (JMSContext jms = connect();
                JMSConsumer consumer = jms.createConsumer(jms.createQueue("orders"))) {
            assertThat(read(orders, "consumers")).isEqualTo("1");
            for (String text : List.of("one", "two", "three")) {
                assertThat(consumer.receiveBody(String.class, 60_000)).isEqualTo(text);
            }
        }
    }

    /** In a home of its own, since a home never leaves its group. */
    @Test
    void aVoterServesClusteredStoresAndCoordination() throws Exception {
        String shared = SUBSYSTEM + "/queue=shared";
        assertRefused(SUBSYSTEM + ":write-attribute(name=voters,value=\"A,A\")", "voters names 'A' twice");
        cli.run(SUBSYSTEM + ":write-attribute(name=voters,value=A)");
        cli.run(SUBSYSTEM + ":write-attribute(name=home,value=voter)");
        var coordinated = new CoordinatedArchives(server);
        try {
            coordinated.deployAndAssertTheyWaitForVoters();
            server.reload();
            coordinated.assertTheyWork();
            cli.run(shared + ":add(clustered=true)");
            try (JMSContext jms = connect()) {
                jms.createProducer().send(jms.createQueue("shared"), "replicated");
            }
            assertStoredXmlIsValid();

            server.reload();

            try (JMSContext jms = connect()) {
                assertThat(jms.createConsumer(jms.createQueue("shared")).receiveBody(String.class, 60_000))
                        .isEqualTo("replicated");
            }
            assertThat(read(shared, "leader")).isEqualTo("A");
            coordinated.assertTheyGoOnAfterAReload();
        } finally {
            coordinated.undeploy();
            cli.attempt(shared + ":remove");
            cli.run(SUBSYSTEM + ":undefine-attribute(name=voters)");
            cli.run(SUBSYSTEM + ":undefine-attribute(name=home)");
            server.reload();
        }
    }

    @Test
    void theServerProvesTheSecretToAStandAloneVoterAndKeepsItsHomePrivate() throws Exception {
        TestNode voter = server.peer();
        try {
            cli.run(SUBSYSTEM + ":write-attribute(name=voters,value=B)");
            cli.run(SUBSYSTEM + ":write-attribute(name=home,value=gateway)");
            server.reload();
            // Other tests share this home, and do not expect the samples that a first run with voters adds.
            voter.prepareHome(true);
            // Any earlier, the server's usual home would join the voter's group for good.
            voter.start("--voters", "B");
            try (JMSContext jms = connect()) {
                jms.createProducer().send(jms.createQueue("far"), "over the replication port");
            }

            assertThat(voter.get("trunkline:type=Queue,name=far", "Leader")).isEqualTo("B");
            assertThat(voter.number("trunkline:type=Queue,name=far", "Depth")).isOne();
            assertThat(Files.getPosixFilePermissions(server.file("gateway/data")))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        } finally {
            voter.terminate();
            FileTrees.delete(voter.home().directory().resolve("data/cluster"));
            cli.run(SUBSYSTEM + ":undefine-attribute(name=voters)");
            cli.run(SUBSYSTEM + ":undefine-attribute(name=home)");
            server.reload();
        }
    }

    @Test
    void removingAResourceDeletesDataOnlyWhenAsked() throws Exception {
        String kept = SUBSYSTEM + "/queue=kept";
        cli.run(kept + ":add");
        try (JMSContext jms = connect()) {
            jms.createProducer().send(jms.createQueue("kept"), "precious");
        }
        cli.run(kept + ":remove");
        cli.run(kept + ":add");
        assertThat(read(kept, "depth")).isEqualTo("1");

        assertThatThrownBy(() -> cli.type(List.of(
                        "batch",
                        kept + ":remove(delete-data=true)",
                        SUBSYSTEM + "/queue=bad:add(ttl=soon)",
                        "run-batch")))
                .hasStackTraceContaining("soon");
        cli.type(List.of("discard-batch"));
        assertThat(read(kept, "depth")).isEqualTo("1");
        assertThat(server.has("trunkline:type=QueueDefinition,name=kept")).isTrue();

        String failsLate = WildFly.deploying(server.export(Sars.withMBean("broken", Void.class, "")));
        for (String later : List.of(failsLate, kept + ":add")) {
            assertThatThrownBy(
                    () -> cli.type(List.of("batch", kept + ":remove(delete-data=true)", later, "run-batch")));
            cli.type(List.of("discard-batch"));
            assertThat(read(kept, "depth")).isEqualTo("1");
        }

        cli.run(kept + ":remove(delete-data=true)");
        assertThat(server.has("trunkline:type=Queue,name=kept")).isFalse();
    }

    @Test
    void aRefusedChangeLeavesEverythingAsItWas() throws Exception {
        assertRefused(SUBSYSTEM + "/queue=lost:add(dead-store=nowhere)", "'nowhere'");
        assertRefused(SUBSYSTEM + "/channel=lost:add(merge=true)", "key");
        assertThat(cli.run(SUBSYSTEM + ":read-resource(include-runtime=true)")).doesNotContain("lost");
        assertRefused(SUBSYSTEM + ":write-attribute(name=seeds,value=nowhere)", "seeds takes HOST:PORT");
        assertRefused(SUBSYSTEM + ":write-attribute(name=spool-bytes,value=-1)", "SpoolBytes");

        String listener = SUBSYSTEM + "/listener=amqp";
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused(
                    listener + ":write-attribute(name=port,value=" + taken.getLocalPort() + ")",
                    "" + taken.getLocalPort());
        }
        assertRefused(listener + ":write-attribute(name=bind-address,value=0.0.0.0)", "Insecure");
        assertThat(server.get("trunkline:type=Listener,name=amqp", "BindAddress"))
                .isEqualTo("127.0.0.1");
        assertThat(read(listener, "bound-port")).isEqualTo("" + server.port(5672));
        assertThat(read("", "server-state")).isEqualTo("running");
    }

    @Test
    void anOutsideAddressNeedsConsent() throws Exception {
        cli.run(SUBSYSTEM + ":write-attribute(name=bind-address,value=0.0.0.0)");
        String errors = server.reloadForErrors();
        boolean started = server.has(TestNode.FACTORY);
        cli.run(SUBSYSTEM + ":undefine-attribute(name=bind-address)");
        server.reload();
        assertThat(errors).contains("insecure=true");
        assertThat(started).isFalse();
        assertThat(server.get("trunkline:type=Listener,name=amqp", "BindAddress"))
                .isEqualTo("127.0.0.1");
    }

    @Test
    void installingQuietsRatis() throws Exception {
        assertThat(cli.run("/subsystem=logging/logger=org.apache.ratis:read-attribute(name=level)"))
                .isEqualTo("ERROR");
    }

    @Test
    void removingTheSubsystemKeepsItsData() throws Exception {
        server.install();
        cli.run(SUBSYSTEM + "/queue=survivor:add");
        try (JMSContext jms = connect()) {
            jms.createProducer().send(jms.createQueue("survivor"), "precious");
        }
        cli.run(SUBSYSTEM + ":remove");
        server.reload();
        assertThat(server.jmx().getDomains()).doesNotContain("trunkline", "jgroups.mux");

        cli.run(SUBSYSTEM + ":add");
        cli.run(SUBSYSTEM + "/listener=amqp:add");
        server.reload();
        assertThat(server.get("trunkline:type=Queue,name=survivor", "Depth")).isEqualTo(1L);
    }

    @Test
    void reloadReadsTheStackFile() throws Exception {
        Path file = server.file("trunkline/conf/stacks.xml");
        String usual = Files.readString(file);
        Files.writeString(file, usual.replace("<MERGE3", "<MERGE33"));
        assertRefused(SUBSYSTEM + ":reload", "MERGE33");
        Files.writeString(file, usual.replace("name=\"udp\"", "name=\"renamed\""));
        cli.run(SUBSYSTEM + ":reload");
        assertThat(read(SUBSYSTEM, "stack-names")).contains("renamed").doesNotContain("udp");
        assertRefused(SUBSYSTEM + ":restart-stack(stack=nosuch)", "nosuch");

        // The other tests share this server.
        Files.writeString(file, usual);
        cli.run(SUBSYSTEM + ":reload");
        assertThat(read(SUBSYSTEM, "stack-names")).contains("udp");
    }

    @Test
    void theSchemaAndTheModelHaveTheSameAttributes() throws Exception {
        assertThat(cli.run(SUBSYSTEM + ":read-resource-description(recursive=true,operations=true)"))
                .contains("delete-data", "The messages stored");
        Set<String> inModel = new TreeSet<>(Set.of("name"));
        for (String child : List.of("", "/listener=*", "/channel=*", "/queue=*")) {
            Pattern.compile("\"([a-z-]+)\" => \\{\\s*\"type\" => [A-Z]")
                    .matcher(cli.run(SUBSYSTEM + child + ":read-operation-description(name=add)"))
                    .results()
                    .forEach(match -> inModel.add(match.group(1)));
        }
        assertThat(Pattern.compile("attribute name=\"([a-z-]+)\"")
                        .matcher(Files.readString(server.home().resolve(SCHEMA)))
                        .results()
                        .map(match -> match.group(1)))
                .hasSameElementsAs(inModel);
    }

    private void assertStoredXmlIsValid() throws Exception {
        Matcher element = Pattern.compile("(?s)<subsystem xmlns=\"urn:trunkline:.*?</subsystem>")
                .matcher(Files.readString(server.file("configuration/standalone.xml")));
        assertThat(element.find()).isTrue();
        SchemaFactory.newDefaultInstance()
                .newSchema(server.home().resolve(SCHEMA).toFile())
                .newValidator()
                .validate(new StreamSource(new StringReader(element.group())));
    }

    private void assertRefused(String operation, String mention) throws Exception {
        assertThat(cli.attempt(operation).orElse("it succeeded")).as(operation).contains(mention);
    }

    private String read(String address, String attribute) throws Exception {
        return cli.run(address + ":read-attribute(name=" + attribute + ")");
    }

    private JMSContext connect() {
        return new JmsConnectionFactory("amqp://127.0.0.1:" + server.port(5672)).createContext();
    }
}
