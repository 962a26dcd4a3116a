package io.trunkline.it;

import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Shop;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** JGroups' {@code RpcDispatcher} and {@code ReplicatedHashMap} work in an archive that has its own classes. */
@Tag("slow")
class BuildingBlocksIT {
    private static final String SHOP = Sars.app("shop");

    @Test
    void rpcDispatcherAndReplicatedHashMapWorkWithAnArchivesOwnClasses() throws Exception {
        try (var cluster = new TestCluster(BuildingBlocksIT.class, 2)) {
            TestNode a = cluster.node("A").start("--no-samples");
            TestNode b = cluster.node("B").start("--no-samples");
            a.deploy(Sars.withMBean("shop", Shop.class, ""));
            a.invoke(SHOP, "put", "early", 1);
            eventually().until(() -> a.invoke(SHOP, "quantity", "early").equals(1));

            b.deploy(Sars.withMBean("shop", Shop.class, ""));
            awaitClusterView(a, b);
            assertThat(b.invoke(SHOP, "quantity", "early")).isEqualTo(1);
            b.invoke(SHOP, "put", "late", 2);
            eventually().until(() -> a.invoke(SHOP, "quantity", "late").equals(2));

            assertThat((String[]) b.invoke(SHOP, "doubleEverywhere", 3))
                    .containsExactly("urn:coffee 6", "urn:coffee 6");
            assertThat((String[]) b.invoke(SHOP, "doubleEverywhere", 11)).containsExactly("sold out", "sold out");
        }
    }
}
