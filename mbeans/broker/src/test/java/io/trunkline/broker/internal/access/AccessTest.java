package io.trunkline.broker.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.AccessMXBean.EntryInfo;
import io.trunkline.broker.AccessMXBean.ListInfo;
import io.trunkline.broker.Broker;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.router.Router;
import io.trunkline.security.spi.AdminPassword;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of a real broker, changed through their MBean. */
class AccessTest {
    private static final String ALL = "publish,subscribe,peek,purge,manage";
    private static final String LINKS = "publish,subscribe,peek";
    private static final String HOST = "10.0.0.1";

    @TempDir
    Path data;

    private final NodeRuntime runtime =
            new NodeRuntime(NodeSettings.from(new Properties()), new AdminPassword("of the home"));
    private final Router router = new Router(runtime);
    private final Broker broker = new Broker(router);
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private AccessMXBean access;

    @BeforeEach
    void start() throws Exception {
        System.setProperty(Access.ITERATIONS, "1000");
        router.create();
        server.registerMBean(broker, new ObjectName(Broker.NAME));
        broker.setDataDirectory(data.toString());
        broker.create();
        access = JMX.newMXBeanProxy(server, new ObjectName(AccessMXBean.NAME), AccessMXBean.class);
        access.addUser("ann", "ann's secret");
        access.addUser("bob", "bob's secret");
    }

    @AfterEach
    void stop() throws IOException {
        broker.destroy();
        router.destroy();
        runtime.close();
        System.clearProperty(Access.ITERATIONS);
    }

    private String logIn(String name, String password) {
        return router.runtime()
                .guard()
                .rules()
                .logIn(name, password, HOST)
                .join()
                .orElse("refused");
    }

    private String rights(String user, String address) {
        return String.join(",", access.rightsOf(address, user, HOST));
    }

    @Test
    void onlyTheRightPasswordLogsIn() {
        assertThat(logIn("ann", "ann's secret")).isEqualTo("ann");
        assertThat(logIn("admin", "of the home")).isEqualTo("admin");
        for (String name : List.of("ann", "Ann", "admin", "node", "anonymous", "eve", "", "x".repeat(500))) {
            assertThat(logIn(name, "bob's secret")).isEqualTo("refused");
        }
        access.changePassword("ann", "new");
        assertThat(logIn("ann", "ann's secret")).isEqualTo("refused");
        assertThat(logIn("ann", "new")).isEqualTo("ann");

        assertThat(access.getLogins()).isEqualTo(3);
        assertThat(access.getFailedLogins()).isEqualTo(9);
    }

    @Test
    void withoutUsersEveryNameButTheRealAdminIsAnonymous() {
        access.getUsers().forEach(access::removeUser);

        assertThat(logIn("ann", "ann's secret")).isEqualTo("anonymous");
        assertThat(logIn("admin", "admin")).isEqualTo("anonymous");
        assertThat(logIn("admin", "of the home")).isEqualTo("admin");
        assertThat(logIn("admin", "")).isEqualTo("anonymous");
        assertThat(AdminPassword.NONE.is("")).isFalse();
    }

    @Test
    void listsAddUpAlongFoldersAndCloseOnlyWhatTheyCover() {
        access.grant("shop/", "ann", "", "subscribe");
        access.grant("shop/tea", "ann", "10.0.0.0/8", "publish");
        access.grant("shop/tea", "bob", "10.0.0.2", "all");
        access.grant("shop/tea", "*", "*", "peek");

        assertThat(rights("ann", "shop/tea")).isEqualTo("publish,subscribe,peek");
        assertThat(rights("ann", "shop/teapot")).isEqualTo("subscribe");
        assertThat(access.rightsOf("shop/tea/green", "ann", "::1")).containsExactly("subscribe", "peek");
        assertThat(rights("bob", "shop/tea")).isEqualTo("peek");
        assertThat(rights("anonymous", "shop/tea")).isEmpty();
        assertThat(rights("anonymous", "shopping")).isEqualTo(LINKS);
        assertThat(rights("admin", "shop/tea")).isEqualTo(ALL);
        assertThat(rights("node", "shop/tea")).isEqualTo(ALL);
    }

    @Test
    void listStaysClosedUntilItIsDeleted() {
        access.grant("jobs", "ann", "10.0.0.1", "publish,peek");
        access.grant("jobs", "ann", "10.*", "publish");
        access.revoke("jobs", "ann", "10.0.0.1", "all");
        assertThat(rights("ann", "jobs")).isEqualTo("publish");
        access.revoke("jobs", "ann", "", "publish");
        assertThat(rights("ann", "jobs") + rights("anonymous", "jobs")).isEmpty();

        access.deleteList("jobs");
        assertThat(rights("anonymous", "jobs")).isEqualTo(LINKS);
    }

    @Test
    void changeThatWouldDoNothingFails() {
        access.grant("shop", "ann", "", "publish");

        assertThatThrownBy(() -> access.revoke("shop/tea", "ann", "", "all"))
                .hasMessageContaining("no list of its own");
        assertThatThrownBy(() -> access.revoke("shop", "ann", HOST, "all")).hasMessageContaining("no entry");
        assertThatThrownBy(() -> access.grant("jobs", "anne", "", "all")).hasMessageContaining("no user 'anne'");
        assertThatThrownBy(() -> access.grant("jobs", "admin", "", "all")).hasMessageContaining("every right");
        assertThatThrownBy(() -> access.grant("jobs", "ann", null, null)).hasMessageContaining("no right");
        assertThatThrownBy(() -> access.addUser("ann", "other")).hasMessageContaining("exists already");
        assertThatThrownBy(() -> access.addUser("cy", "")).hasMessageContaining("empty");
        assertThatThrownBy(() -> access.createList("shop/")).hasMessageContaining("already");
        assertThat(access.getLists()).extracting(ListInfo::name).containsExactly("shop");
    }

    @Test
    void managementIsClosedUntilALoggedInUserIsAppointed() {
        assertThat(rights("ann", "$management")).isEqualTo("publish,subscribe,peek");
        access.grant("/", "anonymous", "", "all");
        access.grant("/", "ann", "", "manage");
        assertThat(rights("anonymous", "$management")).doesNotContain("manage");
        assertThat(rights("ann", "$management")).isEqualTo(ALL);
        assertThat(rights("bob", "_topo/0/B/$management")).isEqualTo("publish,subscribe,peek");

        access.grant("$management", "bob", "", "manage");
        assertThat(rights("bob", "_topo/0/B/$management")).contains("manage");
    }

    @Test
    void replyAddressesEscapeTheRootListButNotTheirOwn() {
        String reply = router.freshAddress();
        assertThat(rights("ann", reply)).isEqualTo("publish,subscribe,peek");
        access.createList("/");
        assertThat(rights("ann", reply)).isEqualTo("publish,subscribe,peek");
        assertThat(rights("ann", "multicast/news")).isEmpty();

        access.grant("_topo", "*", "", "publish,subscribe");
        assertThat(rights("ann", reply)).isEqualTo("publish,subscribe");
        assertThat(rights("anonymous", reply)).isEmpty();
    }

    @Test
    void removedUserLosesEverythingAndLeavesNothingToInherit() {
        access.grant("jobs", "ann", "", "all");
        var changes = new AtomicInteger();
        router.runtime().guard().watch(changes::incrementAndGet);
        access.removeUser("ann");

        assertThat(changes).hasValue(1);
        assertThat(router.runtime().guard().rules().refusal(new Caller("ann", HOST, "", ""), Right.PUBLISH, "open"))
                .isPresent();
        access.addUser("ann", "another");
        assertThat(rights("ann", "jobs")).isEmpty();
    }

    @Test
    void backupHasUsersAndListsAndNoPassword(@TempDir Path copy) throws Exception {
        access.grant("jobs", "ann", "10.*", "publish,peek");
        access.grant("vault", "bob", "", "all");
        access.createList("gone");
        access.deleteList("gone");
        access.removeUser("bob");
        broker.backup(copy.toString());
        broker.destroy();
        assertThat(server.isRegistered(new ObjectName(AccessMXBean.NAME))).isFalse();
        assertThat(logIn("ann", "wrong")).isEqualTo("refused");

        broker.setDataDirectory(copy.toString());
        System.setProperty(Access.ITERATIONS, "2000");
        broker.create();
        access.addUser("cy", "cy's secret");
        assertThat(access.getUsers()).containsExactly("ann", "cy");
        assertThat(logIn("ann", "ann's secret")).isEqualTo("ann");
        assertThat(access.getLists())
                .containsExactly(
                        new ListInfo("jobs", List.of(new EntryInfo("ann", "10.0.0.0/8", "publish,peek"))),
                        new ListInfo("vault", List.of()));
        try (Stream<Path> files = Files.walk(copy)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain("secret");
            }
        }
    }

    @Test
    void listOfALaterReleaseStopsTheBrokerInsteadOfOpeningTheStore() throws IOException {
        broker.destroy();
        try (Journal journal = FileJournal.open(data.resolve("journal"))) {
            journal.append(new Changes().put(AccessFormat.LISTS, 9, new byte[0], new byte[] {2}));
        }

        assertThatThrownBy(broker::create).hasMessageContaining("access list 9 of the journal has format version 2");
    }
}
