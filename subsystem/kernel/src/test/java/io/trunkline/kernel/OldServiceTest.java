package io.trunkline.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The descriptor old-service.xml gives the result that its comment states, however it was saved. */
class OldServiceTest {
    private static final Path SAMPLES = Path.of("src/test/resources").toAbsolutePath();
    private static final Map<String, byte[]> SHOP = Sar.compile(
            "package shop; public class Audit {}",
            "package shop; public interface OrderBookMBean { String getSummary(); }",
            """
            package shop;
            import io.trunkline.mux.*;
            import org.w3c.dom.Element;
            public class OrderBook implements OrderBookMBean {
                private JChannelFactoryMBean factory;
                private String stack;
                private String summary;
                public OrderBook(int depth) { summary = "" + depth; }
                public void setChannelFactory(JChannelFactoryMBean given) { factory = given; }
                public void setAudit(javax.management.ObjectName name) { summary += "|" + name; }
                public void setMultiplexerStack(String name) { stack = name; }
                public void setLimits(Element limits) {
                    summary += "|" + ((Element) limits.getElementsByTagName("order").item(0)).getAttribute("max");
                }
                public void setLabels(java.util.Properties labels) { summary += "|" + labels; }
                public void create() throws Exception {
                    summary += "|" + factory.createMultiplexerChannel(stack, "book").getStackName();
                }
                public String getSummary() { return summary; }
            }
            """);

    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void pointAtTheStackFile() {
        System.setProperty("shop.conf", SAMPLES.toString());
    }

    @AfterEach
    void clearProperty() {
        System.clearProperty("shop.conf");
    }

    static Stream<Arguments> variations() throws IOException {
        String text = Files.readString(SAMPLES.resolve("old-service.xml"));
        Charset utf8 = StandardCharsets.UTF_8;
        return Stream.of(
                Arguments.of("as it is", text.getBytes(utf8)),
                Arguments.of("BOM", ("\uFEFF" + text).getBytes(utf8)),
                Arguments.of("CRLF", text.replace("\n", "\r\n").getBytes(utf8)),
                Arguments.of("UTF-16BE", text.getBytes(StandardCharsets.UTF_16)),
                Arguments.of("UTF-16LE", ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16LE)),
                Arguments.of(
                        "no-break spaces",
                        text.replace(" TRUE ", "\u00a0TRUE\u00a0")
                                .replace("north,", "north,\u00a0")
                                .replaceAll("(?m)^ {6}(?! )", "\u00a0\u00a0")
                                .getBytes(utf8)),
                Arguments.of("single quotes", text.replace('"', '\'').getBytes(utf8)),
                Arguments.of(
                        "comments",
                        text.replaceAll("</(attribute|depends|mbean)>", "<!-- c -->$0<!-- c -->")
                                .getBytes(utf8)),
                Arguments.of(
                        "spacing",
                        text.replaceAll("</attribute>", "\n\t$0")
                                .replace("north,", "north,\n  ")
                                .replace(" name=\"", "\n name = \"")
                                .getBytes(utf8)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("variations")
    void itIsCheckedAndDeployed(String variation, byte[] descriptor) throws Exception {
        CheckReport report = DescriptorCheck.check(Files.write(node.home.resolve("old-service.xml"), descriptor));
        assertThat(report.problems()).isEmpty();
        assertThat(report.notes())
                .satisfiesExactly(
                        note -> assertThat(note).contains("old-service.xml:6: <loader-repository> is ignored"),
                        note -> assertThat(note).contains("old-service.xml:7: <classpath> is ignored"),
                        note -> assertThat(note).contains("'xmbean-dd' is ignored"),
                        note -> assertThat(note)
                                .contains(
                                        "org.jgroups.jmx.JChannelFactory is read as io.trunkline.mux.JChannelFactory"));

        node.boot();
        DeploymentStatus status = node.kernel.deploy(
                "shop.sar",
                new Sar()
                        .classes(SHOP, "")
                        .entry("META-INF/jboss-service.xml", descriptor)
                        .bytes());
        assertThat(status.problem()).isEmpty();
        assertThat(node.get("shop:service=OrderBook", "Summary"))
                .isEqualTo("16|shop:service=Audit|500|{region=north & east}|orders");
        assertThat(node.get("shop:service=Channels,site=north", "ExposeProtocols"))
                .isEqualTo(true);
        assertThat((String[]) node.get(TestNode.deployment("shop.sar"), "Notes"))
                .anyMatch(note -> note.contains("<classpath>"));
    }

    @Test
    void withoutItsClassesItFailsAndSaysThatTheClassPathWasIgnored() throws Exception {
        Files.copy(SAMPLES.resolve("old-service.xml"), node.directory.resolve("old-service.xml"));
        node.boot();

        node.assertState("old-service.xml", DeploymentState.FAILED, "class shop.OrderBook is not found");
        assertThat((String[]) node.get(TestNode.deployment("old-service.xml"), "Notes"))
                .anyMatch(note -> note.contains("<classpath> is ignored"));
    }

    @Test
    void aDescriptorFetchesNothing() throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String url = "http://127.0.0.1:" + listener.getLocalPort() + "/x";
            Files.writeString(
                    node.directory.resolve("dtd-service.xml"),
                    "<!DOCTYPE server SYSTEM '" + url + "'><server></server>");
            Files.writeString(
                    node.directory.resolve("entity-service.xml"),
                    "<!DOCTYPE server [<!ENTITY e SYSTEM '" + url + "'>]><server>&e;</server>");
            node.boot();
            node.assertState("dtd-service.xml", DeploymentState.STARTED);
            node.assertState("entity-service.xml", DeploymentState.FAILED, "entity-service.xml:1");
            listener.setSoTimeout(1);
            assertThatThrownBy(listener::accept).isInstanceOf(java.net.SocketTimeoutException.class);
        }
    }
}
