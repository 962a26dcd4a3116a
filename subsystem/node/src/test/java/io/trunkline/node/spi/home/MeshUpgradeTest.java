package io.trunkline.node.spi.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A home of format 1, with the descriptors that release 0.1.0 gave it. */
class MeshUpgradeTest {
    private static final String ROUTER = "router-service.xml";
    private static final String REPLICATION = "replication-service.xml";
    private static final String SHIPPED = "${trunkline.mesh.stack:tcp}";
    private static final String BROKER = "trunkline:type=Broker";

    private Installation installation;
    private Home home;

    @BeforeEach
    void makeHome(@TempDir Path temp) throws IOException {
        installation = new Installation(temp.resolve("install"));
        Path defaults = Files.createDirectories(installation.defaults().resolve("deployments"));
        Files.writeString(defaults.resolve(Home.DIRECTORY_DESCRIPTOR), "<server/>");
        home = new Home(temp.resolve("home"));
        Files.createDirectories(home.data());
        Files.createDirectories(home.deployments());
        Files.writeString(home.formatFile(), "1\n");
        for (String name : List.of(ROUTER, REPLICATION)) {
            try (InputStream in = getClass().getResourceAsStream("/home-1/" + name)) {
                Files.copy(in, file(name));
            }
        }
    }

    private Path file(String name) {
        return home.deployments().resolve(name);
    }

    private void edit(String name, String from, String to) throws IOException {
        String text = Files.readString(file(name));
        assertThat(text).contains(from);
        Files.writeString(file(name), text.replace(from, to));
    }

    /** Each MBean's type, then the text of its attributes and dependencies. */
    private List<String> mbeans(String name) {
        return XmlReader.read(file(name)).children().stream()
                .map(mbean -> mbean.attribute("name").replace("trunkline:type=", "")
                        + mbean.children().stream()
                                .map(MeshUpgradeTest::describe)
                                .collect(Collectors.joining()))
                .toList();
    }

    private static String describe(XmlElement child) {
        return " " + (child.name().equals("attribute") ? child.attribute("name") + "=" : "")
                + child.text().strip();
    }

    private List<String> upgrade() throws IOException {
        home.prepare(installation, false);
        return mbeans(Home.DIRECTORY_DESCRIPTOR);
    }

    @Test
    void theShippedMeshesBecomeOneDirectoryAndTheOldFilesAreKept() throws IOException {
        String before = Files.readString(file(ROUTER));

        assertThat(upgrade()).containsExactly("NodeDirectory Stack=" + SHIPPED + " " + BROKER);
        assertThat(mbeans(ROUTER)).containsExactly("RouterNetwork " + BROKER);
        assertThat(mbeans(REPLICATION)).containsExactly("Replication");
        assertThat(home.data().resolve("deployments-1").resolve(ROUTER)).hasContent(before);
        assertThat(home.formatFile()).hasContent("2");
    }

    @Test
    void editsCommentsAndDependenciesSurviveInAnyEncoding() throws IOException {
        edit(ROUTER, SHIPPED, "udp");
        edit(
                ROUTER,
                "<depends>" + BROKER,
                "<!-- Größe <mbean> --><attribute name='Port'>7</attribute><depends>" + BROKER);
        edit(
                REPLICATION,
                SHIPPED + "</attribute>",
                "${no.such.stack:udp}</attribute><depends>shop:name=a&amp;b</depends>");
        Files.writeString(file(ROUTER), Files.readString(file(ROUTER)), StandardCharsets.UTF_16);
        Files.writeString(file("shop-service.xml"), """
                <server><mbean code="Shop" name="shop:name=c">
                  <depends> trunkline:type=RouterMesh </depends><depends>trunkline:type=ReplicationMesh</depends>
                </mbean></server>""");

        assertThat(upgrade()).containsExactly("NodeDirectory Stack=udp " + BROKER + " shop:name=a&b");
        assertThat(mbeans(ROUTER)).containsExactly("RouterNetwork Port=7 " + BROKER);
        assertThat(Files.readString(file(ROUTER))).contains("<!-- Größe <mbean> -->");
        assertThat(mbeans("shop-service.xml"))
                .containsExactly("shop:name=c trunkline:type=NodeDirectory trunkline:type=RouterNetwork"
                        + " trunkline:type=NodeDirectory trunkline:type=Replication");
    }

    @Test
    void meshesOnDifferentStacksBecomeTwoDirectories() throws IOException {
        edit(ROUTER, SHIPPED, "");

        assertThat(upgrade())
                .containsExactly(
                        "NodeDirectory Stack= FindVoters=false " + BROKER,
                        "NodeDirectory,name=voters Stack=" + SHIPPED + " ConnectRouters=false " + BROKER);
    }

    @Test
    void aMeshThatWasCommentedOutStaysOff() throws IOException {
        edit(
                ROUTER,
                "<mbean code=\"io.trunkline.router.RouterMesh",
                "<!-- <mbean code=\"io.trunkline.router.RouterMesh");
        edit(ROUTER, "</mbean>\n</server>", "</mbean> -->\n</server>");
        Files.delete(file(REPLICATION));

        assertThat(upgrade()).containsExactly("NodeDirectory Stack= " + BROKER);
        assertThat(mbeans(ROUTER)).containsExactly("RouterNetwork " + BROKER);
    }

    @Test
    void aMeshMayBeInAnotherFileUnderAnotherNameAndInsideADependency() throws IOException {
        Files.delete(file(ROUTER));
        Files.writeString(file("shop-service.xml"), """
                <server><mbean code="Shop" name="shop:name=c">
                  <depends><mbean name='shop:name=mesh' code='io.trunkline.router.RouterMesh'/></depends>
                </mbean></server>""");

        assertThat(upgrade()).containsExactly("NodeDirectory Stack=tcp " + BROKER);
        assertThat(mbeans("shop-service.xml")).containsExactly("shop:name=c trunkline:type=NodeDirectory");
    }

    @Test
    void anInterruptedUpgradeIsFinished() throws IOException {
        edit(ROUTER, SHIPPED, "udp");
        edit(REPLICATION, SHIPPED, "udp");
        String replication = Files.readString(file(REPLICATION));
        List<String> first = upgrade();
        Files.writeString(file(REPLICATION), replication);
        Files.writeString(home.formatFile(), "1\n");

        assertThat(upgrade()).isEqualTo(first);
        assertThat(mbeans(REPLICATION)).containsExactly("Replication");
    }

    @Test
    void aMalformedDescriptorWithAMeshIsNamedAndNothingChanges() throws IOException {
        edit(REPLICATION, "</server>", "");

        assertThatThrownBy(this::upgrade).hasMessageContainingAll(REPLICATION, "NodeDirectory", "start again");
        assertThat(mbeans(ROUTER)).hasSize(2);
        assertThat(home.formatFile()).hasContent("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {ROUTER, REPLICATION, "shop-service.xml"})
    void aDescriptorWithAMeshThatCannotBeDecodedStopsTheUpgrade(String name) throws IOException {
        if (Files.notExists(file(name))) {
            Files.move(file(ROUTER), file(name));
        }
        edit(name, "UTF-8", "UTF-16");

        assertThatThrownBy(this::upgrade).hasMessageContainingAll(name, "encoding", "start again");
        assertThat(file(Home.DIRECTORY_DESCRIPTOR)).doesNotExist();
        assertThat(home.formatFile()).hasContent("1");
    }

    @Test
    void anotherDescriptorThatCannotBeDecodedIsLeftToTheKernel() throws IOException {
        Files.writeString(file("shop-service.xml"), "<?xml version='1.0' encoding='UTF-16'?><server/>");

        assertThat(upgrade()).containsExactly("NodeDirectory Stack=" + SHIPPED + " " + BROKER);
    }

    @Test
    void aBlankDescriptorIsRestoredBeforeTheUpgrade() throws IOException {
        Files.writeString(installation.defaults().resolve("deployments").resolve(ROUTER), "<server/>");
        edit(REPLICATION, SHIPPED, "udp");
        String router = Files.readString(file(ROUTER)).replace(SHIPPED, "udp");
        Files.writeString(file(ROUTER), "");
        assertThatThrownBy(this::upgrade).hasMessageContainingAll(ROUTER, "restore it");

        Files.writeString(file(ROUTER), router);
        assertThat(upgrade()).containsExactly("NodeDirectory Stack=udp " + BROKER);
    }

    @Test
    void anEditAfterAnInterruptedUpgradeIsKept() throws IOException {
        upgrade();
        Files.writeString(home.formatFile(), "1\n");
        edit(ROUTER, "<depends>" + BROKER, "<attribute name='Port'>7</attribute><depends>" + BROKER);

        upgrade();
        assertThat(mbeans(ROUTER)).containsExactly("RouterNetwork Port=7 " + BROKER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "udp"})
    void votersWithoutTheirDescriptorStayOnTheShippedStack(String routerStack) throws IOException {
        edit(ROUTER, SHIPPED, routerStack);
        Files.delete(file(REPLICATION));
        home.prepare(installation, false, true);

        assertThat(mbeans(Home.DIRECTORY_DESCRIPTOR))
                .containsExactly(
                        "NodeDirectory Stack=" + routerStack + " FindVoters=false " + BROKER,
                        "NodeDirectory,name=voters Stack=" + SHIPPED + " ConnectRouters=false " + BROKER);
    }

    @Test
    void whatAListImpliedIsAddedBesideTheListAndOnlyOnce() throws IOException {
        Files.writeString(file("shop-service.xml"), """
                <server><mbean code="Shop" name="shop:name=c"><depends-list optional-attribute-name="Parts">
                  <depends-list-element>trunkline:type=RouterMesh</depends-list-element>
                  <depends-list-element>trunkline:type=ReplicationMesh</depends-list-element>
                </depends-list></mbean></server>""");
        upgrade();
        Files.writeString(home.formatFile(), "1\n");
        upgrade();

        assertThat(mbeans("shop-service.xml"))
                .containsExactly("shop:name=c  trunkline:type=RouterNetwork trunkline:type=Replication");
    }
}
