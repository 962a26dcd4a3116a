package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.Fixtures.config;
import static io.trunkline.mux.internal.config.Fixtures.stacks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.trunkline.mux.spi.ConfigurationException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jgroups.JChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StackFilesTest {
    @TempDir
    Path folder;

    private StackFile load(String text) throws IOException {
        return Fixtures.load(Files.writeString(folder.resolve("s.xml"), text), Map.of("odd", "a${b}<\"\u00e9"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tcp_nodelay='yes'             | | 2: TCP.tcp_nodelay is 'yes'; expected true or false
            port_range='70000'            | | 2: TCP.port_range is '70000'; expected a number from 0 to 65535
            send_buf_size='9G'            | | 2: TCP.send_buf_size is '9G'; expected a number from 0 to 2147483647
            send_buf_size='300ms'         | | 2: TCP.send_buf_size is '300ms'; expected a whole number
            external_addr='127.0.0.256'   | | 2: TCP.external_addr is '127.0.0.256'; expected an IP address
            external_addr='${shop.host'   | | 2: TCP.external_addr: a '${' has no closing '}'
            bundler_type='transfer-queu'  | | did you mean 'transfer-queue'?
            thread_pool.max_thraeds='1'   | | did you mean 'thread_pool.max_threads'?
            thread_pool.min_threads='999' | | 2: TCP.thread_pool.min_threads is above
            enable_bundlng='true'         | | did you mean 'enable_bundling'?
            tls.client_auth='always'      | | expected NONE or WANT or NEED
            | <TCPGOSSIP initial_hosts='h:1'/> | 4: TCPGOSSIP.initial_hosts is 'h:1'; expected a list of the form host[7800]
            | <MERGE3 min_interval='1m'/>   | 4: MERGE3.min_interval (60000) must be below max_interval (10000)
            | <FD_ALL3 timeout='1s'/>       | 4: FD_ALL3.interval (8000) must be below timeout (1000)
            | <FD_ALL3 timeout='soon'/>     | 4: FD_ALL3.timeout is 'soon'; expected a time
            | <FD max_tries='often'/>       | 4: FD.max_tries: 'often' is not a number
            | <FRAG2 frag_size='0'/>        | 4: FRAG2.frag_size must be above 0
            | <NAKACK2/>                    | 4: unknown protocol 'NAKACK2'; did you mean 'pbcast.NAKACK2'?
            | <java.lang.String/>           | 4: unknown protocol 'java.lang.String'; no protocol class
            | <UDP/>                        | 4: stack 's' has both TCP at line 2 and UDP
            | AUTH auth_class='x'/>         | 1: <config> holds stray text that begins 'AUTH'
            | <include file='none.xml'/>    | 4: cannot include 'none.xml'
            """)
    void namesTheOneProblem(String transport, String protocols, String expected) {
        String text = config(transport == null ? "" : transport, protocols == null ? "" : protocols);

        assertThat(catchThrowableOfType(ConfigurationException.class, () -> load(text))
                        .problems())
                .singleElement()
                .asString()
                .contains(expected);
    }

    @Test
    void listsTheProblemsOfEveryStackInLineOrder() {
        String text = stacks(
                "a",
                config("linger='x'", "<FD_ALL4/>"),
                "a",
                config("", "").replace("<pbcast.GMS/>", ""),
                "c",
                "<config/>");

        assertThat(catchThrowableOfType(ConfigurationException.class, () -> load(text))
                        .problems())
                .map(problem -> problem.substring(problem.indexOf("s.xml:") + 6))
                .satisfiesExactly(
                        problem -> assertThat(problem).startsWith("2: TCP.linger"),
                        problem -> assertThat(problem).startsWith("4: unknown protocol"),
                        problem -> assertThat(problem).startsWith("10: stack 'a' is already defined at line 1"),
                        problem -> assertThat(problem).startsWith("10: stack 'a' has no protocol for membership"),
                        problem -> assertThat(problem).startsWith("19: stack 'c' must begin with a transport"));
    }

    @Test
    void refusesWhatIsNoStackFileOrPastALimit() {
        assertThatThrownBy(() -> load("<server/>")).hasMessageContaining("the root element is <server>");
        assertThatThrownBy(() -> load("<protocol_stacks/>")).hasMessageContaining("no <stack>");
        assertThatThrownBy(() -> load("<config><include file='s.xml'/></config>"))
                .hasMessageContaining("include itself");
        assertThatThrownBy(() -> load("<config>" + "<WRONG/>\n".repeat(50_000) + "</config>"))
                .hasMessageContaining("stack 's' has more than 250 protocols");
        assertThatThrownBy(() -> load("<config>" + "<WRONG/>\n".repeat(250) + "</config>"))
                .hasMessageEndingWith("stopped after 200 problems");
        assertThatThrownBy(() -> StackFiles.load("none.xml", Fixtures.LOADER))
                .hasMessageContaining("no such file or resource");
    }

    @Test
    void fetchesNothing() throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String url = "http://127.0.0.1:" + server.socket().getLocalPort() + "/x";

            assertThat(load("<!DOCTYPE config SYSTEM '" + url + "'>" + config("", ""))
                            .stacks())
                    .containsOnlyKeys("s");
            assertThatThrownBy(() -> load("<!DOCTYPE config [<!ENTITY e SYSTEM '" + url + "'>]>" + config("", "&e;")))
                    .hasMessageContaining("s.xml:4: entity &e; is external");
            assertThatThrownBy(() -> load(config("", "<include file='" + url + "'/>")))
                    .hasMessageContaining("nothing is fetched");
            assertThat(server.accept()).isNull();
        }
    }

    /** Processor time, unlike the clock's, does not depend on what else the machine is doing. */
    @ParameterizedTest
    @CsvSource({"'', 12", "' ', 12", "<MERGE3/>, 12", "<MERGE3/>, 3", "<FC/>, 3", "<!-- -- -->, 12"})
    void refusesRunawayExpansionWithinASecond(String seed, int levels) {
        StringBuilder entities = new StringBuilder("<!ENTITY e0 '" + seed.repeat(150) + "'>");
        for (int i = 1; i <= levels; i++) {
            entities.append("<!ENTITY e" + i + " '" + ("&e" + (i - 1) + ";").repeat(10) + "'>");
        }
        String text = "<!DOCTYPE config [" + entities + "]>" + config("", "&e" + levels + ";");
        long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();

        assertThatThrownBy(() -> load(text)).hasMessageMatching(".*s.xml:\\d+: .*(passes the limit|more than).*");
        assertThat(Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos))
                .isLessThan(Duration.ofSeconds(1));
    }

    @Test
    void aTransportAndADiscoveryFromAnotherLibraryAreCompletedLikeTheStockOnes() throws IOException {
        String transport = "<config><" + BareTransport.class.getName() + "/>";
        String discovery = "<" + OwnDiscovery.class.getName() + " initial_hosts='127.0.0.1[7800]'/>";
        String rest = "<pbcast.NAKACK/><pbcast.GMS/></config>";

        assertThat(load(transport + discovery + rest).dump())
                .contains("bind_addr=\"127.0.0.1\"", "bind_port=\"7800\"", OwnDiscovery.class.getName());
        assertThatThrownBy(() -> load(transport + rest)).hasMessageEndingWith("add one, such as TCPPING");
        assertThatThrownBy(() -> load(transport + discovery.replace("_hosts", "_host") + rest))
                .hasMessageEndingWith("did you mean 'initial_hosts'?");
    }

    @Test
    void findsAPathAUrlAndAResource() throws IOException {
        Path file = Files.writeString(
                Files.createDirectory(folder.resolve("a b+c")).resolve("old.xml"), Fixtures.sample("old-stacks.xml"));
        String resource = "io/trunkline/mux/internal/config/old-stacks.xml";
        Map<String, StackDefinition> expected =
                StackFiles.load(file.toString(), Fixtures.LOADER).stacks();

        for (String location :
                new String[] {file.toUri().toString(), "file:" + file, resource, "resource:/" + resource}) {
            assertThat(StackFiles.load(location, Fixtures.LOADER).stacks()).isEqualTo(expected);
        }
    }

    @Test
    void readsTheStockFilesOfJGroupsWithTheirIncludes() {
        for (String name :
                new String[] {"tcp", "tcp-nio", "udp", "tunnel", "fork", "sym-encrypt", "auth_X509", "jdbc-pg"}) {
            assertThat(StackFiles.load(name + ".xml", Fixtures.LOADER).stacks()).containsOnlyKeys(name);
        }
    }

    @Test
    void anIncludeIsFoundBesideTheFileAndTakesOverrides() throws IOException {
        Files.writeString(folder.resolve("merge.xml"), "<MERGE3 min_interval='1s' max_interval='2s'/>");

        assertThat(load(config("", "<include file='merge.xml' max_interval='3s'/>"))
                        .stacks())
                .isEqualTo(load(config("", "<MERGE3 min_interval='1s' max_interval='3s'/>"))
                        .stacks());
    }

    @Test
    void spellingDoesNotMakeStacksDiffer() throws IOException {
        assertThat(load(config("tcp_nodelay=' TRUE ' send_buf_size='4M' sock_conn_timeout='1m' linger='${none:}'", ""))
                        .stacks())
                .isEqualTo(load(config("sock_conn_timeout='60000' send_buf_size='4000000' tcp_nodelay='true'", ""))
                        .stacks());
    }

    @Test
    void aProtocolFromAnotherLibraryGetsItsValuesUnchanged() throws Exception {
        String name = OwnTransport.class.getName();
        String text = config("greeting='${odd}' patience_timeout='300ms' diag.enable_tcp='true'", "")
                .replace("<TCP ", "<" + name + " ");

        try (JChannel channel = load(text).stacks().get("s").newChannel(5)) {
            OwnTransport transport = (OwnTransport) channel.getProtocolStack().getTransport();
            assertThat(transport.greeting).isEqualTo("a${b}<\"\u00e9");
            assertThat(transport.patienceMillis).isEqualTo(300);
            assertThat(transport.getBindPort()).isEqualTo(7805);
            assertThat(transport.getDiagnosticsHandler().isEnabled()).isTrue();
        }
    }

    @Test
    void theDumpHidesSecretsAndTheUpgradeKeepsThem() throws IOException {
        StackFile file = load(config(
                "tls.keystore_password='hunter2' diag.passcode='hunter2'",
                "<JDBC_PING2 connection_url='jdbc:x://ann:hunter2@db/d?password=hunter2&amp;ssl=on'/>"));

        assertThat(file.dump()).doesNotContain("hunter2").contains("ann:***@db/d?password=***&amp;ssl=on");
        assertThat(load(file.upgraded()).stacks()).isEqualTo(file.stacks());
    }
}
