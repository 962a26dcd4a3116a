package io.trunkline.sample.scheduler;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.trunkline.coordination.ClusterSingleton;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import java.lang.System.Logger.Level;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A periodic job that is deployed on every node, and runs on one. */
@ClusterSingleton("scheduler")
public final class Scheduler implements SchedulerMBean, SingletonService {
    private static final System.Logger LOG = System.getLogger(Scheduler.class.getName());

    private final AtomicLong runs = new AtomicLong();
    private volatile @Nullable Lease lastLease;
    private @Nullable ScheduledExecutorService timer;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The job ends with its timer.
    public void activate(Lease lease) {
        lastLease = lease;
        timer = Executors.newSingleThreadScheduledExecutor(job -> new Thread(job, "scheduler-job"));
        timer.scheduleWithFixedDelay(() -> runJob(lease), 0, 1, SECONDS);
    }

    @Override
    public void deactivate() throws InterruptedException {
        if (timer != null) {
            timer.shutdownNow();
            timer.awaitTermination(Long.MAX_VALUE, SECONDS);
        }
    }

    /** After a pause of the process, the job can be due before {@link #deactivate()} is called. So it asks the lease. */
    private void runJob(Lease lease) {
        if (lease.isHeld()) {
            // A real job passes the token with its writes, so that the database can refuse those of an earlier owner.
            LOG.log(Level.DEBUG, "Running the job with token {0}", lease.token());
            runs.incrementAndGet();
        }
    }

    @Override
    public boolean isActive() {
        Lease lease = lastLease;
        return lease != null && lease.isHeld();
    }

    @Override
    public long getToken() {
        Lease lease = lastLease;
        return lease == null ? 0 : lease.token();
    }

    @Override
    public long getRuns() {
        return runs.get();
    }
}
