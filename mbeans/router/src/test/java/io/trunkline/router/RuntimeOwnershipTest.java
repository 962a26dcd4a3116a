package io.trunkline.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.security.spi.AdminPassword;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RuntimeOwnershipTest {
    @AutoClose
    private final NodeRuntime runtime = new NodeRuntime(NodeSettings.from(new Properties()), AdminPassword.NONE);

    private Lanes createAndDestroy(Router router, int laneCount) {
        router.setLanes(laneCount);
        router.create();
        Lanes lanes = router.runtime().lanes();
        router.destroy();
        return lanes;
    }

    @Test
    void theNodesLanesAndChargesOutliveItsRouters() {
        Lanes first = createAndDestroy(new Router(runtime), 1);
        runtime.memory().charge(100);
        var next = new Router(runtime);
        next.setMemoryLimitBytes(2 << 20);

        assertThat(createAndDestroy(next, 1)).isSameAs(first);
        assertThat(first.group().isShuttingDown()).isFalse();
        assertThat(next.getMemoryUsedBytes()).isEqualTo(100);
        assertThat(runtime.memory().limitBytes()).isEqualTo(2 << 20);
    }

    @Test
    void anotherNumberOfLanesAppliesAtTheNextCreate() {
        var router = new Router(runtime);
        Lanes first = createAndDestroy(router, 1);

        assertThat(createAndDestroy(router, 3).count()).isEqualTo(3);
        assertThat(first.group().isTerminated()).isTrue();
    }

    @Test
    void aSecondRouterCannotTakeTheLanesOfOneThatRuns() {
        var first = new Router(runtime);
        first.setLanes(1);
        first.create();
        Lanes lanes = runtime.lanes();
        var second = new Router(runtime);
        second.setLanes(2);

        assertThatThrownBy(second::create).hasMessageContaining("already runs a router");
        assertThat(runtime.lanes()).isSameAs(lanes);
        first.destroy();
    }

    @Test
    void aRouterOutsideANodeLeavesNoLanesRunning() {
        assertThat(createAndDestroy(new Router(), 1).group().isTerminated()).isTrue();
    }
}
