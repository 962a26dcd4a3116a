package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.msc.service.ServiceContainer;
import org.jspecify.annotations.Nullable;

/** What all MBeans of one kernel run on. */
public final class LifecycleContext {
    private static final AtomicInteger SERIAL = new AtomicInteger();
    private static final Duration MSC_SHUTDOWN = Duration.ofSeconds(10);

    /** Held, since the log manager forgets the level of a logger that nobody refers to. */
    private static final java.util.logging.Logger MSC_FAILURES =
            java.util.logging.Logger.getLogger("org.jboss.msc.service.fail");

    final EventLoop loop;
    final Instances instances;
    final ServiceContainer container;
    private final Duration timeout;

    public LifecycleContext(
            EventLoop loop,
            MBeanServer server,
            @Nullable NodeRuntime runtime,
            LifecycleOperation.Handler operations,
            Duration timeout) {
        this.loop = loop;
        this.timeout = timeout;
        this.instances = new Instances(server, runtime, operations, loop::wake);
        this.container = ServiceContainer.Factory.create(
                "trunkline-" + SERIAL.incrementAndGet(), 1, 30, TimeUnit.SECONDS, false);
    }

    /** The kernel reports each failure itself, in one line. This silences every MSC container of the JVM. */
    public static void silenceMsc() {
        MSC_FAILURES.setLevel(java.util.logging.Level.OFF);
    }

    public Optional<Object> objectOf(ObjectName name) {
        return Optional.ofNullable(instances.objectOf(name));
    }

    /** Runs code that may reach an application, off the loop and under the lifecycle timeout. */
    public LifecycleCall call(
            String step,
            String subject,
            LifecycleCall.Task task,
            Runnable onGivingUp,
            Consumer<Optional<BeanFailure>> onEnd) {
        LifecycleCall call = new LifecycleCall(loop, step, subject, task, onGivingUp, onEnd);
        call.start(timeout);
        return call;
    }

    /** Ends the kernel's threads; every MBean is down by now. */
    public void close() {
        container.shutdown();
        try {
            container.awaitTermination(MSC_SHUTDOWN.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        loop.close();
    }
}
