package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.router.Router;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerTest {
    @TempDir
    Path home;

    private final Router router = new Router();
    private final Broker broker = new Broker(router);
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();

    @BeforeEach
    void start() throws Exception {
        router.create();
        server.registerMBean(broker, new ObjectName(Broker.NAME));
        open("data");
    }

    private void open(String directory) throws IOException {
        broker.setDataDirectory(home.resolve(directory).toString());
        broker.create();
        broker.start();
    }

    @AfterEach
    void stop() throws IOException {
        broker.destroy();
        router.destroy();
    }

    private TestSubscriber attach(String address, Attach.Wants wants) {
        var subscriber = new TestSubscriber();
        router.attach(Attach.to(address, wants, Caller.inProcess("test")), subscriber);
        return subscriber.awaitAnswer();
    }

    private String refusal(String address, Attach.Wants wants) {
        return attach(address, wants).error.description();
    }

    @Test
    void firstUseMakesAQueueOrAChannelUnlessItIsTurnedOff() {
        attach("plain", Attach.Wants.ANY);
        attach("topic", Attach.Wants.CHANNEL);
        broker.setAutoCreate(false);
        assertThat(refusal("missing", Attach.Wants.ANY)).contains("'missing'", "AutoCreate");
        assertThat(broker.getQueueNames()).containsExactly("plain");
        assertThat(broker.getChannelNames()).containsExactly("topic");
    }

    @Test
    void aSecondBrokerLeavesTheFirstOnesMBeansWhenItGoes() throws Exception {
        var otherRouter = new Router();
        var other = new Broker(otherRouter);
        var before = server.queryNames(null, null);
        otherRouter.create();
        try {
            var name = new ObjectName("other:type=Broker");
            server.registerMBean(other, name);
            other.setDataDirectory(home.resolve("other").toString());
            other.create();
            server.unregisterMBean(name);
        } finally {
            other.destroy();
            otherRouter.destroy();
        }

        assertThat(server.queryNames(null, null)).isEqualTo(before).contains(new ObjectName(StoresMXBean.NAME));
    }

    @Test
    void aLinkThatCannotBeServedIsToldWhy() {
        broker.createQueue("work");
        assertThat(refusal("work", Attach.Wants.CHANNEL)).contains("is a queue");
        assertThat(refusal("work?after=3", Attach.Wants.ANY)).contains("no position");
        assertThat(refusal("news?aftr=3", Attach.Wants.ANY)).contains("unknown option 'aftr'");
        assertThat(refusal("news?after=x", Attach.Wants.ANY)).contains("needs an event id");
        assertThat(refusal("a//b", Attach.Wants.ANY)).contains("empty part");
        assertThat(refusal("x".repeat(300), Attach.Wants.ANY)).contains("1 to 255");
        assertThat(broker.getChannelNames()).isEmpty();
    }

    @Test
    void aBadDefinitionNamesTheSettingAndCreatesNothing() {
        broker.createQueue("dead");
        broker.createQueue("work", " Persistent ", "10 s", 0, "DROP_OLDEST", "dead", 3);
        assertThatThrownBy(() -> broker.createChannel("work")).hasMessageContaining("queue 'work' exists already");
        assertThatThrownBy(() -> broker.createChannel("c", "fast", "", 0, "", ""))
                .hasMessageContainingAll("'fast'", "reliable");
        assertThatThrownBy(() -> broker.createChannel("c", "", "soon", 0, "", ""))
                .hasMessageContainingAll("'soon'", "10s");
        assertThatThrownBy(() -> broker.createChannel("c", "", "", -1, "", "")).hasMessageContaining("capacity");
        assertThatThrownBy(() -> broker.createChannel("c", "", "", 0, "", "absent"))
                .hasMessageContaining("'absent'");
        assertThatThrownBy(() -> broker.stores()
                        .local()
                        .define(TestBroker.settings(StoreSettings.Kind.QUEUE, "dead", "dead=work")))
                .hasMessageContaining("dead -> work -> dead");
        assertThatThrownBy(() -> broker.deleteQueue("dead")).hasMessageContaining("dead-letter queue of queue 'work'");
        assertThat(broker.getChannelNames()).isEmpty();
    }

    @Test
    void aStoresMBeanHasItsNameAsTypedAndOnlyOpenTypes() throws Exception {
        String name = "<b>a,b=c:\"*é/x";
        broker.createChannel(name);
        attach(name, Attach.Wants.ANY);
        var objectName = new ObjectName("trunkline:type=Channel,name=" + ObjectName.quote(name));
        assertThat(server.getAttribute(objectName, "Name")).isEqualTo(name);
        assertThat(((CompositeData[]) server.getAttribute(objectName, "ConsumerDetails"))[0].get("client"))
                .isEqualTo("test");
        broker.deleteChannel(name);
        assertThat(server.isRegistered(objectName)).isFalse();
    }

    @Test
    void aBrokerStartsFromABackup() throws IOException {
        var publisher = new TestPublisher();
        router.attach(TestBroker.request("work", "test"), publisher);
        publisher.send("before").awaitOutcomes(1);
        broker.backup(home.resolve("copy").toString());
        publisher.send("after").awaitOutcomes(2);
        broker.destroy();
        eventually().until(() -> publisher.error != null);
        open("copy");
        TestSubscriber consumer = attach("work", Attach.Wants.ANY);
        consumer.drain(5);
        eventually().until(() -> !consumer.drains.isEmpty());
        assertThat(consumer.bodies()).containsExactly("before");
    }
}
