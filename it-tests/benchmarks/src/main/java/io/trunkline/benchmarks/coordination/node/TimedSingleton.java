package io.trunkline.benchmarks.coordination.node;

import io.trunkline.coordination.ClusterSingleton;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import java.io.IOException;
import java.nio.file.Path;

/** A singleton that does nothing but record when it is activated and deactivated. */
@ClusterSingleton(TimedSingleton.NAME)
public final class TimedSingleton implements TimedSingletonMBean, SingletonService {
    public static final String NAME = "benchmark";

    private int node;
    private Path shared = Path.of("");
    private long token;

    @Override
    public void setNode(int node) {
        this.node = node;
    }

    @Override
    public void setShared(String directory) {
        shared = Path.of(directory);
    }

    @Override
    public void activate(Lease lease) throws IOException {
        token = lease.token();
        new SingletonEvent(SingletonEvent.nowMicros(), node, token, true).append(shared);
    }

    @Override
    public void deactivate() throws IOException {
        new SingletonEvent(SingletonEvent.nowMicros(), node, token, false).append(shared);
    }
}
