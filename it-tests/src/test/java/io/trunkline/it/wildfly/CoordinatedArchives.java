package io.trunkline.it.wildfly;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.it.wildfly.apps.Till;
import io.trunkline.it.wildfly.apps.TillMBean;
import java.util.List;
import javax.management.ObjectName;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;

/** An ordered service, a lock, counters and singletons in WildFly. The steps fit between the reloads of a test that makes it a voter. */
final class CoordinatedArchives {
    private static final List<String> ARCHIVES = List.of("sample-stock.sar", "sample-scheduler.sar", "till.sar");
    private static final String STOCK = "trunkline.sample:service=Stock";
    private static final String SCHEDULER = "trunkline.sample:service=Scheduler";
    private static final String TILL = "test:service=Till";

    private final WildFly server;
    private long lockToken;
    private long singletonToken;

    CoordinatedArchives(WildFly server) {
        this.server = server;
    }

    void deployAndAssertTheyWaitForVoters() throws Exception {
        String descriptor =
                "<server><mbean code='%s' name='%s'><annotation>@ClusterSingleton(\"till\")</annotation></mbean></server>"
                        .formatted(Till.class.getName(), TILL);
        server.cli()
                .run(WildFly.deploying(server.export(ShrinkWrap.create(JavaArchive.class, "till.sar")
                        .addClasses(Till.class, TillMBean.class)
                        .addAsManifestResource(new StringAsset(descriptor), "jboss-service.xml"))));
        for (String sample : List.of("sample-stock.sar", "sample-scheduler.sar")) {
            server.cli().run(WildFly.deploying(Trunkline.INSTALLATION.samples().resolve(sample)));
        }
        for (String archive : ARCHIVES) {
            assertThat(server.get(TestNode.deployment(archive), "State")).isEqualTo("WAITING");
            assertThat((String) server.get(TestNode.deployment(archive), "Problem"))
                    .contains("one voter is enough", "the attribute voters of /subsystem=trunkline");
        }
    }

    void assertTheyWork() throws Exception {
        awaitActive();
        stock("restock", 5);
        assertThat(stock("reserve", 3)).isEqualTo(true);
        assertThat(stock("reserve", 3)).isEqualTo(false);
        assertThat(server.invoke(TILL, "draw")).isEqualTo(1L);
        lockToken = (Long) server.get(TILL, "Token");
        singletonToken = (Long) server.get(SCHEDULER, "Token");
        assertThat(server.get("trunkline:type=Singleton,name=till", "Owner")).isEqualTo("A");
    }

    void assertTheyGoOnAfterAReload() throws Exception {
        awaitActive();
        assertThat(server.invoke(STOCK, "count")).isEqualTo(2L);
        assertThat(server.invoke(TILL, "draw")).isEqualTo(2L);
        assertThat((Long) server.get(TILL, "Token")).isGreaterThan(lockToken);
        assertThat((Long) server.get(SCHEDULER, "Token")).isGreaterThan(singletonToken);
        assertThat(server.get(TILL, "Closings"))
                .as("writes from destroy(), which need replication to stop later")
                .isEqualTo(1L);
    }

    void undeploy() throws Exception {
        for (String archive : ARCHIVES) {
            server.cli().attempt("/deployment=" + archive + ":remove");
        }
    }

    private void awaitActive() throws Exception {
        for (String archive : ARCHIVES) {
            assertThat(server.get(TestNode.deployment(archive), "State"))
                    .as(archive)
                    .isEqualTo("STARTED");
        }
        eventually().until(() -> (Boolean) server.get(SCHEDULER, "Active") && (Boolean) server.get(TILL, "Open"));
    }

    private Object stock(String operation, long items) throws Exception {
        return server.jmx().invoke(new ObjectName(STOCK), operation, new Object[] {items}, new String[] {"long"});
    }
}
