package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.TestNode;
import io.trunkline.sample.cache.CacheMBean;
import io.trunkline.sample.chat.ChatMBean;
import io.trunkline.sample.counter.CounterMBean;
import io.trunkline.sample.rollcall.RollCallMBean;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.junit.jupiter.api.Test;

/**
 * The samples on one node, through nothing but an MBean server connection. The node is shared, so they may start with a
 * state that another test has saved.
 */
public class SamplesIT extends SampleDeployments {
    @ArquillianResource
    private MBeanServerConnection server;

    @Test
    void cacheReadsItsOwnLatestWrite() throws Exception {
        awaitState("cache");
        CacheMBean cache = proxy(TestNode.CACHE, CacheMBean.class);
        int before = cache.getSize();
        for (int i = 99; i >= 0; i--) {
            cache.put("clé", "v" + i);
            assertThat(cache.get("clé")).isEqualTo("v" + i);
        }
        assertThatThrownBy(() -> cache.put("big", "x".repeat(20_001))).hasMessageContaining("20000 characters");
        assertThat(cache.get("big")).isNull();
        assertThat(cache.getSize()).isEqualTo(before + 1);
    }

    @Test
    void counterAddsAndGenerates() throws Exception {
        awaitState("counter");
        CounterMBean counter = proxy(TestNode.COUNTER, CounterMBean.class);
        long before = counter.getValue();
        counter.add(-7);
        counter.generate(500, 5_000);
        counter.generate(5_000, 0);
        eventually().untilAsserted(() -> assertThat(counter.getValue()).isEqualTo(before + 5_493));
        assertThatThrownBy(() -> counter.generate(-1, 1)).hasMessageContaining("0 or more");
    }

    @Test
    void chatKeepsItsLastThousandLines() throws Exception {
        ChatMBean chat = proxy(TestNode.CHAT, ChatMBean.class);
        for (int i = 1; i <= 1_005; i++) {
            chat.say("line " + i);
        }
        eventually().untilAsserted(() -> assertThat(chat.getHistory())
                .hasSize(1_000)
                .startsWith("A: line 6")
                .endsWith("A: line 1005"));
    }

    @Test
    void rollCallIsAnsweredByTheCaller() throws Exception {
        assertThat(proxy(TestNode.ROLL_CALL, RollCallMBean.class).call()).containsExactly("A");
    }

    private void awaitState(String id) {
        eventually().until(() -> (Boolean) server.getAttribute(new ObjectName(TestNode.service(id)), "Ready"));
    }

    private <T> T proxy(String name, Class<T> type) throws Exception {
        return JMX.newMBeanProxy(server, new ObjectName(name), type);
    }
}
