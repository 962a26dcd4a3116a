package io.trunkline.benchmarks.broker;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.broker.Broker;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.router.Router;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** Our broker with its default settings and the rows' stores. The plain channel is made by first use. */
final class EmbeddedTrunkline implements Closeable {
    /** The property that says how many routed addresses there are to be. */
    static final String ADDRESSES = "bench.addresses";

    /** What the names of {@link #keepQueues} begin with. */
    static final String NUMBERED = "numbered/";

    private final Router router = new Router();
    private final Broker broker = new Broker(router);
    private final AmqpListener listener = new AmqpListener(router);

    EmbeddedTrunkline(String dataDirectory, int port) throws IOException {
        try {
            // As in a node, each store then has an MBean and is watched for alarms.
            MBeanServerFactory.newMBeanServer().registerMBean(broker, new ObjectName(Broker.NAME));
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
        router.create();
        broker.setDataDirectory(dataDirectory);
        broker.create();
        broker.start();
        if (broker.getQueueNames().length == 0) {
            broker.createQueue(Work.QUEUE.address());
            broker.createQueue(Work.PERSISTENT.address(), "persistent", "", 0, "", "", 10);
            broker.createQueue(Work.PREFETCH1.address());
        }
        listener.setPort(port);
        listener.start();
    }

    /** Not at the start, since each store moves later connections to other lanes, and so changes other rows. */
    void prepare(Row row) {
        switch (row) {
            case KEYS -> createKeyed(row.address(), "mixed", false);
            case KEYSDISK, MILLION, MILLIONMERGED -> createKeyed(row.address(), "persistent", row == Row.MILLIONMERGED);
            case DELTA -> {
                createKeyed(DeltaBytes.WHOLE, "simple", false);
                createKeyed(DeltaBytes.DELTAS, "simple", true);
            }
            case ADDRESSES -> addAddresses(Integer.getInteger(ADDRESSES));
            default -> {}
        }
    }

    /** Each with a pattern and a consumer of its own. */
    private void addAddresses(int count) {
        for (int i = 0; i < count; i++) {
            router.entities().create(EntityType.ADDRESS, Map.of("pattern", "other/" + i));
            router.subscribe("other/" + i, Runnable::run, message -> {});
        }
    }

    void keepQueues(int count) {
        long present = Stream.of(broker.getQueueNames())
                .filter(name -> name.startsWith(NUMBERED))
                .count();
        for (long i = present; i < count; i++) {
            broker.createQueue(NUMBERED + i, "persistent", "", 0, "", "", 10);
        }
        for (long i = count; i < present; i++) {
            broker.deleteQueue(NUMBERED + i);
        }
    }

    private void createKeyed(String name, String type, boolean merge) {
        broker.createChannel(name, type, "", 0, "", "", Payload.KEY, merge);
    }

    int port() {
        return listener.getBoundPort();
    }

    long messagesSent() {
        return listener.getMessagesSent();
    }

    @Override
    public void close() throws IOException {
        listener.stop();
        broker.destroy();
        router.destroy();
    }
}
