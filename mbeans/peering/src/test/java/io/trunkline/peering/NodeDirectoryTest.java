package io.trunkline.peering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.security.spi.AdminPassword;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class NodeDirectoryTest {
    private static <T> T stub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Test
    void aSecondDirectoryOnOneStackFailsToStartUntilTheFirstHasLeft() throws InterruptedException {
        Deque<NodeDirectory> startDuringJoin = new ArrayDeque<>();
        List<Throwable> failures = new ArrayList<>();
        JChannelFactoryMBean factory =
                stub(JChannelFactoryMBean.class, (proxy, method, arguments) -> switch (method.getName()) {
                    case "getStackNames" -> new String[] {"tcp"};
                    case "getRole" -> "CORE";
                    default -> {
                        if (!startDuringJoin.isEmpty()) {
                            failures.add(catchThrowable(startDuringJoin.remove()::start));
                        }
                        throw new IllegalStateException("no channel");
                    }
                });
        try (var runtime = new NodeRuntime(NodeSettings.from(new Properties()), new AdminPassword("a secret"))) {
            runtime.resize(1, 1 << 20);
            Routing router = stub(Routing.class, (proxy, method, arguments) -> runtime);
            var second = new NodeDirectory(router, factory);
            startDuringJoin.add(second);
            new NodeDirectory(router, factory).start();

            assertThat(failures.get(0)).hasMessageContainingAll("stack 'tcp'", "ConnectRouters", "FindVoters");
            second.start();
            assertThat(second.getProblem()).isEqualTo("no channel");
        }
    }
}
