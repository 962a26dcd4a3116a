package io.trunkline.broker.internal.jmx;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs the alarms, and offers the figures for the metrics. */
public final class StoreMonitor implements AutoCloseable {
    private static final int CHECK_SECONDS = 2;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(BlockingWorker.named("alarms"));

    /** Registers the two MBeans and begins checking. */
    @SuppressWarnings("FutureReturnValueIgnored") // a check reports its own failure
    public StoreMonitor(AllStores stores, OwnMBeans beans, Supplier<String> journalProblem) {
        var metrics = new StoreMetrics(stores);
        var alarms = new Alarms(metrics, journalProblem);
        beans.register(ObjectNames.of(AlarmsMXBean.NAME), alarms.bean);
        beans.register(ObjectNames.of(StoreMetricsMXBean.NAME), new DescribedMBean(metrics, StoreMetricsMXBean.class));
        timer.scheduleWithFixedDelay(
                VitalThreads.guard(() -> alarms.check(TimeUnit.NANOSECONDS.toMillis(System.nanoTime()))),
                CHECK_SECONDS,
                CHECK_SECONDS,
                TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
