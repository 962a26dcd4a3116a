package io.trunkline.benchmarks.coordination.node;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.Coordination;
import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.FencedLock;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** Trunkline's side: an application that gives the load an ordered service, a counter and locks. */
public final class DeployedLoad implements DeployedLoadMBean, Receiver {
    private final MuxChannel channel;
    private final ClusterCounter counter;
    private final Coordination coordination;
    private final Deliveries deliveries = new Deliveries();
    private final RequestServer server = new RequestServer();
    private int node;
    private Path shared = Path.of("");

    @Inject
    public DeployedLoad(
            @Multiplexed(id = "benchmark", ordered = true) MuxChannel channel,
            @Coordinated("benchmark") ClusterCounter counter,
            Coordination coordination)
            throws IOException {
        this.channel = channel;
        this.counter = counter;
        this.coordination = coordination;
    }

    @Override
    public void setNode(int node) {
        this.node = node;
    }

    @Override
    public void setShared(String directory) {
        shared = Path.of(directory);
    }

    public void create() {
        channel.setReceiver(this);
    }

    public void start() throws Exception {
        channel.connect();
        new MulticastLoad(
                        node,
                        payload -> channel.send(new BytesMessage(null, payload)),
                        payload -> channel.sendAndWait(new BytesMessage(null, payload)),
                        deliveries)
                .addTo(server);
        new CounterLoad(() -> counter.addAndGetAsync(1), counter::get).addTo(server);
        new LockLoad(shared, this::lock).addTo(server);
        server.on(Request.LEADS, none -> new long[] {leads() ? 1 : 0});
        server.start(shared, node);
    }

    public void stop() throws IOException {
        server.close();
        channel.disconnect();
    }

    private static boolean leads() throws JMException {
        MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
        Object leader = mbeans.getAttribute(new ObjectName(CoordinationMXBean.NAME), "Leader");
        if (leader.equals("")) {
            throw new IllegalStateException("it reaches no leader");
        }
        return leader.equals(mbeans.getAttribute(new ObjectName("trunkline:type=Node"), "Name"));
    }

    private LockLoad.TokenLock lock(String name) {
        FencedLock lock = coordination.lock(name);
        return new LockLoad.TokenLock(
                () -> {
                    lock.lock();
                    return lock.token();
                },
                lock::unlock);
    }

    @Override
    public void receive(Message message) {
        deliveries.deliver(message.getArray(), message.getOffset(), message.getLength());
    }

    @Override
    public void getState(OutputStream out) throws IOException {
        deliveries.write(new DataOutputStream(out));
    }

    @Override
    public void setState(InputStream in) throws IOException {
        deliveries.read(new DataInputStream(in));
    }
}
