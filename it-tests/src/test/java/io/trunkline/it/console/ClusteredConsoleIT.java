package io.trunkline.it.console;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Tickets;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clustered stores and coordination, in the console of a node that does not lead them. */
@Tag("slow")
class ClusteredConsoleIT {
    private static final String SCHEDULER = "trunkline.sample:service=Scheduler";
    private static final String REPLICATION = "trunkline:type=Replication";

    @Test
    void aClusteredQueueIsCreatedSnoopedOnAndEditedAndItsReplicasAreShown() throws Exception {
        try (var cluster = new TestCluster(ClusteredConsoleIT.class, 3)) {
            for (TestNode node : cluster.nodes()) {
                node.start("--voters", "A,B,C", "--no-samples", TestCluster.STEADY_LEADER);
            }
            for (TestNode node : cluster.nodes()) {
                eventually().until(() -> node.get(REPLICATION, "State").equals("SERVING"));
            }
            TestNode leader = cluster.node((String) cluster.node("A").get(REPLICATION, "Leader"));
            List<TestNode> followers =
                    cluster.nodes().stream().filter(node -> node != leader).toList();
            try (var browser = new Browser(followers.get(0), "admin")) {
                browser.open("stores");
                browser.press("New store");
                browser.fill("name", "shop/orders");
                browser.all("dialog [name=kind]").get(0).sendKeys("queue");
                browser.press("Create");
                browser.awaitText(".heading", "queue", "clustered, led by");

                browser.press("Snoop");
                browser.awaitText("main", "Listening");
                browser.publish("tea", "cups:int=2");
                browser.awaitExactly("tbody pre", "tea");
                browser.press("Edit");
                browser.fill("capacity", "7");
                browser.press("Save");
                eventually().until(() -> leader.number("trunkline:type=Queue,name=shop/orders", "Capacity") == 7);
                browser.press("Overview");
                browser.awaitText("[aria-label=Replicas]", "serving", "leader", "follower");
                browser.photograph("clustered-store");
                browser.open("stores");
                browser.awaitText("tbody", "shop/orders", "clustered");
                browser.open("cluster");
                browser.awaitText("[aria-label=Replicas]", "serving");
                browser.photograph("replicas");
                coordinationIsShownAndASingletonMoved(browser, leader, followers.get(0));
                assertThat(browser.complaints()).isEmpty();

                leader.kill();
                followers.get(1).kill();
                browser.awaitText("[aria-label=Replicas]", "Replication has a problem");
                browser.open("coordination");
                browser.awaitText("#page", "Coordination has a problem", "Unknown until");
                assertThat(browser.all("tbody")).isEmpty();
                browser.photograph("no-majority-coordination");
                browser.open("stores");
                browser.awaitText("tbody", "shop/orders");
                browser.photograph("no-majority");
                browser.press("shop/orders");
                browser.awaitText("#page", "This page cannot be shown");
                browser.photograph("no-majority-store");
                followers.get(0).kill();
                browser.awaitText("#trouble", "The node does not answer");
            }
        }
    }

    private static void coordinationIsShownAndASingletonMoved(Browser browser, TestNode first, TestNode shown)
            throws Exception {
        first.deploySample("sample-scheduler.sar");
        eventually().until(() -> first.get(SCHEDULER, "Active").equals(true));
        shown.deploySample("sample-scheduler.sar");
        shown.deploySample("sample-stock.sar");
        shown.deploy(Sars.withMBean("tickets", Tickets.class, ""));
        browser.awaitText(".grid", "stock ordered");

        browser.open("coordination");
        browser.awaitText("[aria-label='Ordered services'] tbody", "stock tcp " + shown.name());
        browser.awaitText("[aria-label=Counters] tbody", Tickets.NAME, "9,223,372,036,854,775,807");
        browser.awaitText("[aria-label=Maps] tbody", Tickets.NAME + " 1 " + shown.name());
        browser.awaitText("[aria-label=Locks] tbody", Tickets.NAME, shown.name());
        browser.press("Move scheduler");
        browser.press("Move");
        browser.awaitExactly("[aria-label=Singletons] .badge", shown.name());
        eventually().until(() -> shown.get(SCHEDULER, "Active").equals(true));
        browser.awaitText("[aria-label=Singletons] tbody", Long.toString(shown.number(SCHEDULER, "Token")));
        browser.photograph("coordination");
        browser.open("cluster");
    }
}
