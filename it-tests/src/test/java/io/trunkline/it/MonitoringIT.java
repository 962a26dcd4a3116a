package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.trunkline.it.apps.Tickets;
import io.trunkline.it.harness.Operator;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.ThreadMXBean;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import javax.management.MBeanFeatureInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Descriptions, roles, the audit log, notifications, metrics, health and log levels, on one running node. */
@Tag("slow")
class MonitoringIT {
    private static final String BROKER = "trunkline:type=Broker";
    private static final String ODD = "<b>a,b=c:\"*é";
    private static final String ODD_MBEAN = "trunkline:type=Queue,name=" + ObjectName.quote(ODD);
    private static final String DIAGNOSTICS = "com.sun.management:type=DiagnosticCommand";

    @AutoClose
    private static TestCluster cluster;

    private static TestNode node;
    private static Operator admin;
    private static Operator monitor;

    @TempDir
    Path temp;

    @BeforeAll
    static void start() throws Exception {
        cluster = new TestCluster(MonitoringIT.class, 1);
        node = cluster.node("A");
        node.prepareHome(true);
        Files.writeString(node.home().deployments().resolve("defined-service.xml"), """
                <server><mbean code="io.trunkline.broker.QueueDefinition" name="app:type=Definition,name=defined"/></server>
                """);
        node.start("--voters", "A", "-Dshop.password=hush hush", "-Dtrunkline.alarm.unconsumed.millis=1");
        admin = new Operator(node, "admin");
        monitor = new Operator(node, "monitor");
        node.deploySample("sample-scheduler.sar");
        node.deploySample("sample-stock.sar");
        node.deploy(Sars.withMBean("tickets", Tickets.class, ""));
        awaitReady();
        node.command("queue", "create", "replicated", "--clustered").assertSucceeded();
        node.command("queue", "create", ODD, "--local").assertSucceeded();
        node.command("publish", ODD, "hello").assertSucceeded();
        node.invoke("trunkline:type=Router", "connect", "127.0.0.1", node.port(7831), 1);
        try (var jms = new JmsConnectionFactory("amqp://127.0.0.1:" + node.port(5672) + "?jms.clientID=shop")
                .createContext()) {
            jms.createDurableConsumer(jms.createTopic("news"), "reader").close();
        }
    }

    private static void awaitReady() {
        eventually().until(() -> monitor.get("health/ready").statusCode(), status -> status == 200);
    }

    @Test
    void everyMemberOfOurMBeansIsNamedAndDescribed() throws Exception {
        List<String> faults = new ArrayList<>();
        Set<String> kinds = new HashSet<>();
        for (String pattern : List.of("trunkline*:*", "jgroups.mux:*", "app:*")) {
            for (ObjectName name : node.jmx().query(pattern)) {
                // Those two are JGroups' own.
                if (name.getKeyProperty("cluster") == null) {
                    kinds.add(name.getKeyProperty(name.getKeyProperty("type") == null ? "service" : "type"));
                    findUndescribed(name.toString(), node.jmx().server().getMBeanInfo(name), faults);
                }
            }
        }

        assertThat(kinds)
                .contains("Node", "Stack", "Service", "Queue", "Subscription", "Connector", "Definition", "Chat")
                .contains("Coordination", "Singleton", "Lock", "Counter", "Map", "Stock", "Scheduler");
        assertThat(faults).isEmpty();
    }

    private static void findUndescribed(String mbean, MBeanInfo info, List<String> faults) {
        if (info.getDescription().startsWith("Information on the management")) {
            faults.add(mbean);
        }
        Stream<MBeanFeatureInfo> parameters =
                Stream.of(info.getOperations()).flatMap(it -> Stream.of(it.getSignature()));
        Stream.concat(
                        parameters,
                        Stream.<MBeanFeatureInfo[]>of(info.getAttributes(), info.getOperations())
                                .flatMap(Stream::of))
                .filter(it -> it.getName().matches("(p|arg)\\d+")
                        || it.getDescription().isBlank()
                        || it.getDescription().equals(it.getName())
                        || it.getDescription().matches("(p|arg)\\d+|.* exposed for management"))
                .forEach(it -> faults.add(mbean + " " + it.getName()));
    }

    @Test
    void monitorReadsButChangesNothingByEitherWay() throws Exception {
        assertThat(admin.exec(ODD_MBEAN, "peek(int)", 1).toJSONString()).contains("hello");
        assertThat(monitor.exec(ODD_MBEAN, "peek(int)", 1)).containsEntry("status", 403L);
        assertThat(monitor.exec("trunkline:type=Queue,name=replicated", "diagnose"))
                .containsEntry("status", 200L);
        assertThat(monitor.exec("trunkline:type=Router", "queryEntities", "link"))
                .containsEntry("status", 200L);
        assertThat(monitor.exec(TestNode.deployment("broker-service.xml"), "previewStop"))
                .containsEntry("status", 200L);
        assertThat(monitor.exec(TestNode.CACHE, "get", "key")).containsEntry("status", 200L);
        assertThat(monitor.get("jolokia/read/trunkline:type=Management/User").body())
                .contains("\"monitor\"");

        assertThat(monitor.exec(ODD_MBEAN, "purge()")).containsEntry("status", 403L);
        String tickets = ",name=" + ObjectName.quote(Tickets.NAME);
        assertThat(admin.exec("trunkline:type=Map" + tickets, "get", "ann")).containsEntry("value", "front row");
        assertThat(monitor.exec("trunkline.sample:service=Stock", "count")).containsEntry("value", 0L);
        assertThat(List.of(
                        monitor.exec("trunkline:type=Map" + tickets, "get", "ann"),
                        monitor.exec("trunkline:type=Counter" + tickets, "compareAndSet", 0, 1),
                        monitor.exec("trunkline:type=Singleton,name=scheduler", "moveTo", "A"),
                        monitor.exec("trunkline:type=Coordination", "forget", "service", "tcp", "stock"),
                        monitor.exec("trunkline.sample:service=Stock", "restock", 1)))
                .allSatisfy(answer -> assertThat(answer).containsEntry("status", 403L));
        assertThat(monitor.exec("trunkline:type=Queue,*", "purge()")).containsEntry("status", 403L);
        assertThat(monitor.jolokia(Map.of("type", "write", "mbean", ODD_MBEAN, "attribute", "TtlMillis", "value", 1)))
                .containsEntry("status", 403L);
        try (JMXConnector connector = monitor.connect()) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            var queue = new ObjectName(ODD_MBEAN);
            assertThat(server.invoke(queue, "diagnose", null, null)).asString().contains("consumer");
            assertThatThrownBy(() -> server.invoke(queue, "purge", null, null)).isInstanceOf(SecurityException.class);
            assertThat(server.getAttribute(queue, "Depth")).isEqualTo(1L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"admin", "monitor"})
    void jvmsMBeansServeJConsoleButWriteNoFiles(String user) throws Exception {
        var operator = new Operator(node, user);
        String file = temp.resolve("heap.hprof").toString();

        assertThat(List.of(
                        operator.exec("com.sun.management:type=HotSpotDiagnostic", "dumpHeap", file, true),
                        operator.exec("jdk.management.jfr:type=FlightRecorder", "newRecording"),
                        operator.exec("com.sun.management:type=Diagnostic*", "vmVersion"),
                        operator.exec("jolokia:type=Config,*", "resetDebugInfo")))
                .allSatisfy(answer -> assertThat(answer).containsEntry("status", 403L));
        try (JMXConnector connector = operator.connect()) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            for (String command : List.of("vmLog", "jfrStart", "compilerDirectivesAdd", "gcClassHistogram")) {
                Object[] options = {new String[] {"output=" + file}};
                assertThatThrownBy(() -> server.invoke(
                                new ObjectName(DIAGNOSTICS), command, options, new String[] {String[].class.getName()}))
                        .isInstanceOf(SecurityException.class);
            }
            assertThatThrownBy(() -> server.createMBean("javax.management.loading.MLet", null))
                    .isInstanceOf(SecurityException.class);

            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
            assertThat(threads.getThreadInfo(threads.getAllThreadIds(), 5)).isNotEmpty();
            assertThat(threads.findDeadlockedThreads()).isNull();
            var runtime = ManagementFactory.getPlatformMXBean(server, java.lang.management.RuntimeMXBean.class);
            assertThat(runtime.getSystemProperties()).containsEntry("shop.password", "***");
            assertThat(runtime.getSystemProperties().toString())
                    .contains("java.version")
                    .doesNotContain("hush");
            if (user.equals("admin")) {
                ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class).gc();
            }
        }
        assertThat(operator.get("jolokia/read/java.lang:type=Runtime/InputArguments,SystemProperties")
                        .body())
                .contains("shop.password")
                .doesNotContain("hush");
        assertThat(temp).isEmptyDirectory();
    }

    @Test
    void changesByEveryWayAreAuditedWithoutSecrets() throws Exception {
        node.command("queue", "create", "by-cli").assertSucceeded();
        admin.exec(BROKER, "createQueue(java.lang.String)", "by-http");
        try (JMXConnector connector = admin.connect()) {
            connector
                    .getMBeanServerConnection()
                    .invoke(new ObjectName(BROKER), "createQueue", new Object[] {"by-jmx"}, new String[] {
                        String.class.getName()
                    });
        }
        admin.exec("trunkline:type=Access", "changePassword", "nobody", "hush-hush");

        List<String> lines = Files.readAllLines(node.home().auditFile());
        for (String via : List.of("cli", "http", "jmx")) {
            assertThat(lines)
                    .filteredOn(line -> line.contains("by-" + via))
                    .singleElement()
                    .satisfies(line -> assertThat((JSONObject) new JSONParser().parse(line))
                            .containsAllEntriesOf(
                                    Map.of("user", "admin", "host", "127.0.0.1", "via", via, "outcome", "done")));
        }
        assertThat(String.join("\n", lines)).contains("changePassword").doesNotContain("hush", admin.password());
        assertThat(lines).noneMatch(line -> line.contains("\"peek\"") && line.contains("\"user\":\"admin\""));
    }

    @Test
    void deploymentsAndAlarmsNotifyTheMonitor() throws Exception {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (JMXConnector connector = monitor.connect()) {
            for (String emitter : List.of("trunkline:type=Kernel", "trunkline:type=Alarms")) {
                connector
                        .getMBeanServerConnection()
                        .addNotificationListener(
                                new ObjectName(emitter),
                                (news, unused) -> heard.add(news.getType() + " " + news.getUserData()),
                                null,
                                null);
            }
            node.invoke(TestNode.deployment("sample-chat.sar"), "stop");
            node.invoke(TestNode.deployment("sample-chat.sar"), "start");
            node.invoke(BROKER, "createQueue", "tiny", "", "", 1L, "", "", 0);
            node.command("publish", "tiny", "one").assertSucceeded();

            eventually().untilAsserted(() -> assertThat(heard)
                    .containsSubsequence(
                            "trunkline.deployment.stopped sample-chat.sar",
                            "trunkline.deployment.started sample-chat.sar")
                    .contains("trunkline.alarm.raised.full tiny", "trunkline.alarm.raised.unconsumed tiny"));
            assertThat(monitor.get("metrics").body()).contains("trunkline_alarms{alarm=\"full\"} 1");

            node.invoke(BROKER, "deleteQueue", "tiny");
            eventually().untilAsserted(() -> assertThat(heard).contains("trunkline.alarm.cleared.full tiny"));
        }
    }

    @Test
    void monitorCannotWriteInsideAValueOrRegisterWithoutEnd() throws Exception {
        assertThat(monitor.jolokia(
                        Map.of("type", "write", "mbean", BROKER, "attribute", "QueueNames", "path", "0", "value", "x")))
                .containsEntry("error", "this user may only read; log in as admin");

        Map<String, Object> register = Map.of("type", "notification", "command", "register");
        Object first = ((JSONObject) monitor.jolokia(register).get("value")).get("id");
        for (int i = 1; i < 100; i++) {
            monitor.jolokia(register);
        }
        assertThat(monitor.jolokia(register)).containsEntry("status", 403L);
        monitor.jolokia(Map.of("type", "notification", "command", "unregister", "client", first));
        assertThat(monitor.jolokia(register)).containsEntry("status", 200L);
    }

    @Test
    void oddNameShowsAsTyped() throws Exception {
        assertThat(node.get(ODD_MBEAN, "Name")).isEqualTo(ODD);
        assertThat(node.strings(BROKER, "QueueNames")).contains(ODD);
        assertThat(node.command("queue", "list").assertSucceeded()).contains(ODD);
        assertThat(node.command("queue", "show", ODD).assertSucceeded()).contains(ODD);
        assertThat(node.command("peek", ODD).assertSucceeded()).contains("hello");
        assertThat(monitor.get("metrics").body())
                .contains("trunkline_store_depth{kind=\"queue\",store=\"<b>a,b=c:\\\"*é\"} 1.0\n");
    }

    @Test
    void metricsCoverEveryPart() throws Exception {
        var zipped = HttpClient.newHttpClient()
                .send(
                        monitor.request("metrics")
                                .header("Accept-Encoding", "gzip")
                                .build(),
                        HttpResponse.BodyHandlers.ofInputStream());

        try (var text = new GZIPInputStream(zipped.body())) {
            assertThat(new String(text.readAllBytes(), UTF_8))
                    .contains(
                            "\njvm_memory_used_bytes{",
                            "\ntrunkline_node_info{node=\"A\"",
                            "\ntrunkline_stack_members{domain=\"jgroups.mux\",stack=\"tcp\"} 1.0",
                            "\ntrunkline_service_sent_messages_total{",
                            "\ntrunkline_journal_syncs_total ",
                            "\ntrunkline_subscription_backlog{client=\"shop\"",
                            "\ntrunkline_listener_received_messages_total{listener=\"amqp\"}",
                            "\ntrunkline_router_connector_up{",
                            "\ntrunkline_replication_leader 1.0",
                            "\ntrunkline_coordination_leases_lost_total ",
                            "\ntrunkline_singleton_active{singleton=\"scheduler\"}",
                            "\ntrunkline_replica_lag{replica=\"A\"}",
                            "\ntrunkline_store_depth{kind=\"queue\",store=\"replicated\"}",
                            "\ntrunkline_router_reachable_routers 1.0");
        }
        assertThat(monitor.get("metrics?stores=false").body())
                .contains("trunkline_broker_queues")
                .doesNotContain("trunkline_store_");
    }

    @Test
    void promtoolAcceptsTheMetrics() throws Exception {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(it -> Files.exists(Path.of(it, "promtool"))),
                "promtool, of Debian's prometheus package, is not installed");
        Path scrape = Files.writeString(
                temp.resolve("metrics"), monitor.get("metrics").body());

        Trunkline.Result result =
                Trunkline.run(new ProcessBuilder("promtool", "check", "metrics").redirectInput(scrape.toFile()));

        assertThat(scrape).content(UTF_8).contains("trunkline_store_depth");
        assertThat(result.assertSucceeded() + result.err()).isEmpty();
    }

    @Test
    void readinessSaysWhatHasStopped() throws Exception {
        awaitReady();

        node.invoke("trunkline:type=Listener,name=amqp", "stop");
        try {
            eventually()
                    .untilAsserted(() -> assertThat(monitor.get("health/ready").body())
                            .contains("DOWN", "broker-service.xml is STOPPED"));
            assertThat(monitor.get("health/ready").statusCode()).isEqualTo(503);
            assertThat(monitor.get("health/live").statusCode()).isEqualTo(200);
            assertThat(monitor.get("health").statusCode()).isEqualTo(200);
        } finally {
            node.invoke("trunkline:type=Listener,name=amqp", "start");
        }
        eventually()
                .untilAsserted(() -> assertThat(monitor.get("health").body()).isEqualTo("{\"status\":\"UP\"}\n"));
    }

    @Test
    void commandChangesLogLevelsLive() throws Exception {
        node.command("log", "set", "io.trunkline.broker", "warn").assertSucceeded();
        assertThat(node.command("log", "list").assertSucceeded()).containsPattern("WARN +io.trunkline.broker");
        node.invoke(BROKER, "createQueue", "unmentioned");

        node.command("log", "reset", "io.trunkline.broker").assertSucceeded();
        node.invoke(BROKER, "createQueue", "announced");
        assertThat(node.home().logFile()).content(UTF_8).contains("'announced'").doesNotContain("unmentioned");
        assertThat(node.command("log", "list", "--json").assertSucceeded())
                .contains("\"root\":\"INFO\"")
                .doesNotContain("io.trunkline.broker");
        node.command("log", "set", "root", "loud").assertRefused(2, "loud", "DEBUG");
    }
}
