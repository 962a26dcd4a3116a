package io.trunkline.it;

import static io.trunkline.it.harness.TestNode.FACTORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.it.apps.Echo;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.node.spi.home.Home;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import library.LibraryPing;
import library.RefusingDriver;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A home's {@code lib/}, and a stack file that is usable only in part until a jar is there. */
@Tag("slow")
class HomeLibrariesIT {
    private static final String STACKS = """
            <stack name="shop"><config>
              <SHARED_LOOPBACK bind_addr="${jboss.bind.address}" external_addr="${jgroups.external_addr}"/>
              <library.LibraryPing connection_driver="library.RefusingDriver" connection_username="u"
                  connection_password="p" connection_url="jdbc:test:${jboss.node.name}"/>
              <pbcast.NAKACK2/><UNICAST3/><pbcast.STABLE/><pbcast.GMS join_timeout="100"/>
            </config></stack>
            <stack name="secure"><config><TCP/><TCPPING/><pbcast.NAKACK/><pbcast.GMS/><SASL/></config></stack>
            </protocol_stacks>
            """;

    @Test
    void stacksAndDeploymentsSeeTheJars() throws Exception {
        try (var cluster = new TestCluster(HomeLibrariesIT.class, 1)) {
            TestNode node = cluster.node("A");
            Home home = node.prepareHome(false);
            node.editStacks(xml -> xml.replace("</protocol_stacks>", STACKS));
            Trunkline.Result before = node.command("check", home.stacks());
            assertThat(before.exit()).isOne();
            assertThat(before.err())
                    .contains("put its jar in lib/", "stacks shop, secure not usable", "stacks tcp, tcp-nio, udp OK");

            ShrinkWrap.create(JavaArchive.class)
                    .addPackage(LibraryPing.class.getPackage())
                    .addPackage(Echo.class.getPackage())
                    .addAsServiceProvider(Driver.class, RefusingDriver.class)
                    .as(ZipExporter.class)
                    .exportTo(home.lib().resolve("shop.jar").toFile());
            assertThat(node.command("check", home.stacks()).err()).contains("stack secure not usable", "shop OK");
            node.start();

            assertThat(node.strings(FACTORY, "StackNames")).containsExactly("tcp", "tcp-nio", "udp", "shop");
            assertThat(node.command("reload").assertSucceeded()).contains("stack 'secure' is unusable", "SASL");
            node.deploy("a-service.xml", echoOn("tcp"));
            node.invoke(NodeClient.KERNEL, "deploy", "a-service.xml", echoOn("secure"));
            assertThat((String) node.get(TestNode.deployment("a-service.xml"), "Problem"))
                    .contains("authentication is never dropped");
            node.invoke(NodeClient.KERNEL, "deploy", "a-service.xml", echoOn("shop"));
            assertThat(node.output()).contains("The driver was asked for jdbc:test:A");

            Path backup = home.directory().resolveSibling("backup");
            node.command("backup", backup).assertSucceeded();
            assertThat(backup.resolve("lib/shop.jar")).exists();
            Path broker = Files.writeString(backup.resolve("broker.xml"), "<configuration xmlns='urn:activemq'/>");
            node.command("deploy", broker).assertRefused(1, "Artemis", "trunkline queue create");
            node.command("check", broker).assertRefused(1, "Artemis", "trunkline queue create");
        }
    }

    @Test
    void aNodeDoesNotStartWithABrokenJarOrWithoutItsOwnStack() throws Exception {
        try (var cluster = new TestCluster(HomeLibrariesIT.class, 1)) {
            TestNode node = cluster.node("A");
            Path jar = Files.writeString(node.prepareHome(false).lib().resolve("half.jar"), "PK");
            node.startAndFail().assertRefused(1, "half.jar cannot be read");

            Files.delete(jar);
            node.editStacks(xml -> xml.replaceFirst("</config>", "<SASL/>$0"));
            node.startAndFail().assertRefused(1, "stack 'tcp' is unusable", "SASL", "trunkline.mesh.stack");
        }
    }

    /** A descriptor alone, whose class is therefore that of the jar. */
    private static byte[] echoOn(String stack) {
        return """
                <server><mbean code="%s" name="%s">
                  <depends optional-attribute-name="Factory" proxy-type="attribute">%s</depends>
                  <attribute name="ServiceId">${jboss.server.name}</attribute>
                  <attribute name="Stack">%s</attribute>
                </mbean></server>
                """.formatted(Echo.class.getName(), Sars.app("echo"), FACTORY, stack)
                .getBytes(UTF_8);
    }
}
