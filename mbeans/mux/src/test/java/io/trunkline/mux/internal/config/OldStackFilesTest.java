package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.Fixtures.config;
import static io.trunkline.mux.internal.config.Fixtures.stacks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jgroups.JChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that were written for another server, another JGroups or another product. */
class OldStackFilesTest {
    @TempDir
    Path folder;

    private StackFile load(String text) throws IOException {
        return load(text, Map.of());
    }

    private StackFile load(String text, Map<String, String> properties) throws IOException {
        return Fixtures.load(Files.writeString(folder.resolve("s.xml"), text), properties);
    }

    @Test
    void anOptionalAttributeWhosePropertyIsUnsetIsDroppedAndReported() throws Exception {
        StackFile file = load(config("external_addr='${jgroups.external_addr}'", ""));

        assertThat(file.translations())
                .singleElement()
                .asString()
                .contains("s.xml:2: TCP.external_addr dropped: property 'jgroups.external_addr' is not set");
        assertThat(file.stacks()).isEqualTo(load(config("", "")).stacks());
        assertThat(file.dump()).doesNotContain("external_addr");
        assertThat(load(file.upgraded(), Map.of("jgroups.external_addr", "127.0.0.9"))
                        .dump())
                .contains("external_addr=\"127.0.0.9\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        <MERGE3 min_interval="${x}"/>          | <MERGE3/>
        <FD_ALL3 timeout="${x}000"/>           | <FD_ALL3/>
        <FD timeout="${x}" max_tries="${y}"/>  | <FD/>
        <FD_SOCK2 bind_addr="${x}"/>           | <FD_SOCK2/>
        <FD_HOST cmd="${env.X}"/>              | <FD_HOST/>
        """)
    void aDroppedAttributeIsAsIfNeverWritten(String written, String without) throws IOException {
        StackFile file = load(config("", written));

        assertThat(file.stacks()).isEqualTo(load(config("", without)).stacks());
        assertThat(file.translations()).anyMatch(line -> line.contains("dropped: property"));
    }

    @Test
    void aTransportWhoseAddressIsUnsetBindsTheNodesAndKeepsItsProperty() throws IOException {
        StackFile file = load(config("", "").replace("bind_addr=\"127.0.0.1\"", "bind_addr='${shop.bind}'"));

        assertThat(file.dump()).contains("bind_addr=\"127.0.0.1\"");
        assertThat(load(file.upgraded(), Map.of("shop.bind", "127.0.0.9")).dump())
                .contains("bind_addr=\"127.0.0.9\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        tls.enabled='${x}'           |
        tls.client_auth='${x}'       |
        tls.keystore_password='${x}' |
        diagnostics_passcode='${x}'  |
        diag.bind_addr='${x}'        |
        | <AUTH auth_class='${x}'/>
        | <AUTH auth_class='org.jgroups.auth.RegexMembership' match_string='${x}'/>
        | <SYM_ENCRYPT alias='${x}'/>
        | <ASYM_ENCRYPT sym_algorithm='${x}'/>
        | <SSL_KEY_EXCHANGE port='${x}'/>
        | <STOMP bind_addr='${x}'/>
        | <JDBC_PING2 connection_url='jdbc:x' connection_password='${x}'/>
        """)
    void anAttributeThatGuardsSecurityIsNeverDropped(String transport, String protocols) {
        assertThatThrownBy(() -> load(config(transport == null ? "" : transport, protocols == null ? "" : protocols)))
                .hasMessageContainingAll("property 'x' is not set", "guards security is never dropped");
    }

    @Test
    void anUnsetPropertyHidesNeitherTheMembersNorAMisspelling() {
        assertThatThrownBy(() -> load(config("", "").replace("127.0.0.1[7800]", "${x}")))
                .hasMessageContainingAll("TCPPING.initial_hosts", "would not find its members");
        assertThatThrownBy(() -> load(config("externl_addr='${x}'", ""))).hasMessageContaining("'external_addr'?");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<ENCRYPT/>",
                "<SASL/>",
                "<aws.S3_PING/>",
                "<FD_ALL3 timeot='1'/>",
                "<include file='none'/>",
                "text"
            })
    void onlyTheStackWithAProblemIsUnusable(String fault) throws IOException {
        StackFile file = load(stacks("a", config("", ""), "bad", config("", fault), "c", config("", "")));

        assertThat(file.stacks()).containsOnlyKeys("a", "c");
        assertThat(file.unusable()).containsOnlyKeys("bad");
        assertThat(file.problems()).hasSize(1);
        assertThat(load(file.upgraded()).stacks()).isEqualTo(file.stacks());
    }

    @Test
    void aProblemInASharedPartMakesEachOfItsStacksUnusable() throws IOException {
        Files.writeString(folder.resolve("part.xml"), "<ENCRYPT/>");
        String shared = config("", "<include file='part.xml'/>");

        assertThat(load(stacks("a", shared, "b", shared, "c", config("", ""))).unusable())
                .containsOnlyKeys("a", "b");
    }

    @Test
    void aProblemOutsideTheStacksRefusesTheFile() {
        String good = config("", "");
        assertThatThrownBy(() -> load(stacks("a", good, "a", good, "c", good))).hasMessageContaining("already defined");
        assertThatThrownBy(() -> load(stacks("a", good).replace("</stack>", "</stack><stak/>")))
                .hasMessageContaining("unknown element <stak>");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "aws.S3_PING",
                "org.jgroups.protocols.aws.S3_PING",
                "org.jgroups.aws.s3.NATIVE_S3_PING",
                "S3_PING",
                "kubernetes.KUBE_PING",
                "KUBE_PING",
                "azure.AZURE_PING",
                "GOOGLE_PING",
                "raft.ELECTION",
                "consul.CONSUL_PING"
            })
    void aProtocolOfASeparateLibraryPointsToLib(String protocol) {
        assertThatThrownBy(() -> load(config("", "<" + protocol + " region='${unset}'/>")))
                .hasMessageContainingAll("s.xml:4:", "a separate library; put its jar in lib/")
                .hasMessageNotContainingAny("did you mean", "nearest", "\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SEQUENCER", "org.jgroups.protocols.SEQUENCER2", "tom.TOA", "TOTAL", "TOTAL_TOKEN", "CAUSAL"})
    void anOrderAcrossSendersMakesTheStacksServicesOrdered(String protocol) throws IOException {
        StackFile file = load(stacks("a", config("", "<" + protocol + " threshold='5'/>"), "b", config("", "")));

        assertThat(file.stacks().get("a").totalOrder()).isTrue();
        assertThat(file.stacks().get("b").totalOrder()).isFalse();
        assertThat(file.stacks().get("a").protocolNames()).noneMatch(protocol::endsWith);
        assertThat(file.translations())
                .anyMatch(line -> line.contains("dropped: every service on this stack is ordered"));
        assertThat(load(file.upgraded()).stacks()).isEqualTo(file.stacks());
        assertThat(load(file.dump()).stacks().get("a").totalOrder()).isTrue();
    }

    @Test
    void aForkBypassesTheMultiplexerAndSoKeepsItsSequencer() throws IOException {
        String fork =
                "<FORK><fork-stacks><fork-stack id='a'><config><SEQUENCER/></config></fork-stack></fork-stacks></FORK>";

        StackFile file = load(config("", "").replace("</config>", fork + "</config>"));

        assertThat(file.dump()).contains("<SEQUENCER/>");
        assertThat(file.stacks().values()).noneMatch(StackDefinition::totalOrder);
    }

    @ParameterizedTest
    @CsvSource({
        "relay.RELAY3, services do not span sites",
        "STOMP, cannot exchange messages",
        "RSVP, RSVP flag",
        "PRIO, no priorities"
    })
    void aPromiseThatServicesDoNotGetIsReported(String protocol, String report) throws IOException {
        assertThat(load(config("", "<MERGE3/><" + protocol + "/>")).translations())
                .singleElement()
                .asString()
                .contains(protocol, report);
    }

    @Test
    void aStackWithCountersAndLocksStaysUsable() throws Exception {
        StackFile file = load(config("", "").replace("</config>", "<COUNTER/><CENTRAL_LOCK/></config>"));

        try (JChannel channel = file.stacks().get("s").newChannel(0)) {
            assertThat(channel.getProtocolStack().getTopProtocol().getName()).isEqualTo("COUNTER");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        <server xmlns='urn:jboss:domain:20.0'><profile/></server>     | a WildFly       | wildfly.md
        <subsystem xmlns='urn:jboss:domain:jgroups:9.0'/>             | a WildFly       | <config>
        <infinispan xmlns='urn:infinispan:config:15.2'/>              | an Infinispan   | <stack-file>
        <infinispan><jgroups/></infinispan>                           | an Infinispan   | MuxChannel
        <configuration xmlns='urn:activemq'><core/></configuration>   | Artemis         | trunkline queue create
        <configuration xmlns='urn:hornetq'/>                          | HornetQ         | trunkline queue create
        <beans><broker/></beans>                                      | an ActiveMQ     | trunkline queue create
        <deployment xmlns='urn:jboss:bean-deployer:2.0'/>             | Microcontainer  | <mbean>
        <server><mbean/></server>                                     | a service descriptor | deploy it
        """)
    void anotherKindOfFileIsNamedWithWhatToDo(String text, String kind, String advice) {
        assertThatThrownBy(() -> load(text)).hasMessageContainingAll("s.xml:1:", kind, advice);
    }
}
