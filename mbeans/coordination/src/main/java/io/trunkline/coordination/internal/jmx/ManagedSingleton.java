package io.trunkline.coordination.internal.jmx;

import io.trunkline.coordination.SingletonMXBean;
import io.trunkline.coordination.internal.lease.SingletonCandidate;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.link.OperatorCall;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseSummary;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorRequest;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A singleton, and this node's candidates for it. */
public final class ManagedSingleton extends ManagedLease implements SingletonMXBean {
    private static final long MOVE_SECONDS = 30;
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    public final List<SingletonCandidate> candidates = new CopyOnWriteArrayList<>();

    private final LeaderLink link;
    private final String name;

    public ManagedSingleton(LeaderLink link, String name) {
        super(link, LeaseKind.SINGLETON, name);
        this.link = link;
        this.name = name;
    }

    @Override
    public boolean isActive() {
        return candidates.stream().anyMatch(SingletonCandidate::isActive);
    }

    @Override
    public String getProblem() {
        return candidates.stream()
                .map(SingletonCandidate::problem)
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElse("");
    }

    @Override
    public String moveTo(@Nullable String node) {
        LeaseSummary before = OperatorCall.ask(
                        link,
                        OperatorRequest.newBuilder()
                                .setMove(OperatorRequest.Move.newBuilder()
                                        .setSingleton(name)
                                        .setNode(Objects.requireNonNullElse(node, "")
                                                .strip())))
                .getLeases(0);
        long start = System.nanoTime();
        while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(MOVE_SECONDS)) {
            LeaseSummary now = summary();
            if (now.getOwner().equals(before.getOwner())) {
                return now.getOwner();
            }
            if (now.getToken() != before.getToken()) {
                throw new IllegalStateException(
                        "the singleton '" + name + "' did not stay on " + before.getOwner() + "; see that node's log");
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
        throw new IllegalStateException("the singleton '" + name + "' has not moved in " + MOVE_SECONDS
                + " s; if its owner is still deactivating it, it moves after that, and otherwise ask again");
    }
}
