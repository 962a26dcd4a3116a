package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.Fixtures.config;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.crypto.KeyGenerator;
import org.jgroups.JChannel;
import org.jgroups.protocols.FORK;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TranslationTest {
    @TempDir
    Path folder;

    private StackFile load(String text) throws IOException {
        return Fixtures.load(Files.writeString(folder.resolve("s.xml"), text), Map.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <TUNNEL router_host='${h:r}' router_port='9'/><PING gossip_host='r'/> | gossip_router_hosts="${h:r}[9]"
            <TUNNEL router_port='9'/><TCPGOSSIP initial_hosts='r[9]'/>    | <PING/>
            <TCP/><PING gossip_host='r' gossip_refresh='1'/>              | <TCPGOSSIP initial_hosts="r[12001]"/>
            <TCP_NIO start_port='7900' end_port='7903'/><MPING/>          | <TCP_NIO2 bind_port="7900" port_range="3"
            <TCP/><TCPPING/>                                              | bind_port="7800"
            <UDP/><PING/>                                                 | trunkline.bind.address:127.0.0.1}
            <UDP bundler_type='${b:sender-sends}'/><PING/>                | "${b:per-destination}"
            <UDP thread_pool.rejection_policy='discard'/><PING/>          | rejection_policy="abort"
            <UDP max_bundle_size='32000'/><PING/>                         | <FRAG2 frag_size="30000"/>
            <UDP max_bundle_size='1' bundler.max_size='62K'/><PING/>      | <UDP bundler.max_size="62K"
            <UDP loopback='${unset}'/><PING/><FC max_credits='${unset}'/> | <pbcast.NAKACK2/>
            <UDP drop_when_full='false'/><PING/>                          | bundler.drop_when_full="false"
            <UDP/><pbcast.NAKACK level='warn'/>                           | <pbcast.NAKACK2/>
            <UDP bind_addr='${b:127.0.0.2}'/><PING/><FD_SOCK2/>           | <FD_SOCK2 bind_addr="${b:127.0.0.2}"/>
            <UDP/><FD_SIMPLE interval='2s' max_missed_hbs='3'/>           | interval="2s" timeout="6000"
            <UDP/><FD/><FD_ALL3 timeout='9s'/>                            | <FD_ALL3 timeout="9s"/>
            <UDP/><UNICAST timeout='${t:300, 600}'/>                      | <UNICAST3 xmit_interval="${t:300}"/>
            <UDP/><org.jgroups.protocols.UNICAST2 max_bytes='1M'/>        | <UNICAST3/>
            <UDP><property name='ip_ttl'> 3 </property><note/></UDP>      | <UDP ip_ttl="3"
            """)
    void upgrades(String protocols, String expected) throws IOException {
        StackFile old = load("<config>" + protocols + "<GMS shun='true'/></config>");
        StackFile modern = load(old.upgraded());

        assertThat(old.upgraded()).contains(expected);
        assertThat(modern.translations()).isEmpty();
        assertThat(modern.stacks()).isEqualTo(old.stacks());
    }

    @Test
    void anOldStackGainsWhatTheMultiplexerNeeds() throws IOException {
        StackFile file = load("<config><UDP/><STABLE/><SMACK/><FLUSH/><UFC/><pbcast.STATE/></config>");

        assertThat(file.stacks().get("s").protocolNames())
                .containsExactly(
                        "UDP", "PING", "MERGE3", "pbcast.NAKACK2", "UNICAST3", "pbcast.STABLE", "pbcast.GMS", "FRAG2");
    }

    @Test
    void aStackIsAlsoKnownToBeOldByItsSchema() throws IOException {
        String bare = "<config xmlns:x='http://www.w3.org/2001/XMLSchema-instance' "
                + "x:schemaLocation='urn:org:jgroups JGroups-%s.xsd'><UDP/><UNICAST3/></config>";

        assertThat(load(bare.formatted("3.4")).stacks().get("s").protocolNames())
                .contains("PING", "pbcast.GMS");
        assertThatThrownBy(() -> load(bare.formatted("5.5"))).hasMessageContaining("no protocol for membership");
    }

    @Test
    void aChangeMadeInSeveralStacksIsReportedOnce() throws IOException {
        String stack = config("", "<MERGE2/>");

        assertThat(load(Fixtures.stacks("a", stack, "b", stack)).translations())
                .containsExactly(folder.resolve("s.xml") + ":4: MERGE2 replaced by MERGE3 (also line 13)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<ENCRYPT sym_init='128'/>",
                "<ENCRYPT key_store_name='k' store_password='hunter2'/>",
                "<SASL mech='DIGEST-MD5' client_password='hunter2'/>",
                "<AUTH auth_class='org.jgroups.auth.MD5Token' auth_value='hunter2' token_hash='MD5'/>",
                "<AUTH auth_class='org.jgroups.auth.SimpleToken' auth_value='hunter2'/>",
                "<AUTH auth_class='shop.MissingToken'/>",
                "<AUTH/>",
                "<FC><AUTH auth_class='org.jgroups.auth.RegexMembership'/></FC>",
                "<MERGE3><ENCRYPT/></MERGE3>"
            })
    void securityIsRefusedRatherThanDropped(String protocol) {
        assertThatThrownBy(() -> load(config("", protocol)))
                .hasMessageMatching(".*s.xml:4: (ENCRYPT|SASL|AUTH).*")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void oldAuthenticationAndEncryptionStillFormAGroup() throws Exception {
        KeyStore keys = KeyStore.getInstance("JCEKS");
        keys.load(null, null);
        keys.setKeyEntry("k", KeyGenerator.getInstance("AES").generateKey(), "hunter2".toCharArray(), null);
        try (OutputStream out = Files.newOutputStream(folder.resolve("keys"))) {
            keys.store(out, "hunter2".toCharArray());
        }
        int[] ports = Fixtures.twoFreePorts();
        StackFile file = load("""
                <config>
                  <TCP bind_addr="127.0.0.1" start_port="7800" port_range="0"/>
                  <TCPPING initial_hosts="%s" port_range="0"/>
                  <MERGE2 min_interval="500" max_interval="1000"/>
                  <SYM_ENCRYPT keystore_name="%s" store_password="hunter2" alias="k" encrypt_entire_message="true"/>
                  <pbcast.NAKACK use_mcast_xmit="false"/>
                  <AUTH auth_class="org.jgroups.auth.FixedMembershipToken" fixed_members_seperator="*"
                        fixed_members_value="127.0.0.1/%d*127.0.0.1/%d"/>
                  <pbcast.GMS join_timeout="500"/>
                </config>
                """.formatted(Fixtures.seeds(ports), folder.resolve("keys"), ports[0], ports[1]));
        StackDefinition stack = file.stacks().get("s");

        assertThat(stack.protocolNames()).containsSubsequence("SYM_ENCRYPT", "SERIALIZE", "AUTH");
        assertThat(file.dump()).contains("store_password=\"***\"").doesNotContain("hunter2");
        Fixtures.assertFormsAGroup(stack, 7800, ports, 1000);
    }

    @Test
    void theStacksInsideForkAreTranslatedToo() throws Exception {
        String fork = "<FORK><fork-stacks><fork-stack id='a'><config><CENTRAL_LOCK/></config></fork-stack>"
                + "<fork-stack id='b'><config><%s up_thread='true'/></config></fork-stack></fork-stacks></FORK></config>";
        StackFile file = load(config("", "").replace("</config>", fork.formatted("COUNTER")));

        try (JChannel channel = file.stacks().get("s").newChannel(0)) {
            FORK protocol = channel.getProtocolStack().findProtocol("FORK");
            assertThat(List.of(protocol.get("a") != null, protocol.get("b") != null))
                    .containsExactly(false, true);
        }
        assertThatThrownBy(() -> load(config("", "").replace("</config>", fork.formatted("CONTER"))))
                .hasMessageContaining("did you mean 'COUNTER'");
    }
}
