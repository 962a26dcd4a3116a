package io.trunkline.kernel.internal.deploy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.jboss.logging.Logger;

/** What an undeployed application left behind that would keep its classes loaded. */
record ClassLoaderLeaks(String deployment, ClassLoader loader) {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    /** How long threads that the application has told to end are given to do so. */
    private static final Duration ENDING = Duration.ofMillis(100);

    /** The first timeout of any CompletableFuture starts it, such as that of a lock's tryLock(), and nobody can shut it down. */
    private static final String JDK_TIMER = "CompletableFutureDelayScheduler";

    void remove(MBeanServer server) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + ENDING.toNanos();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getContextClassLoader() == loader) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
                release(thread);
            }
        }
        for (ObjectName name : candidates(server)) {
            try {
                if (server.getClassLoaderFor(name) == loader) {
                    LOG.warnf("%s left the MBean %s registered; unregistering it", deployment, name);
                    server.unregisterMBean(name);
                }
            } catch (JMException | RuntimeException e) {
                LOG.debugf("Cannot unregister %s: %s", name, e);
            }
        }
    }

    /** WildFly shows its whole management model as MBeans, which are slow to list and are no application's. */
    private static List<ObjectName> candidates(MBeanServer server) {
        List<ObjectName> names = new ArrayList<>();
        for (String domain : server.getDomains()) {
            try {
                if (!domain.equals("jboss.as") && !domain.equals("jboss.as.expr")) {
                    names.addAll(server.queryNames(new ObjectName(domain + ":*"), null));
                }
            } catch (MalformedObjectNameException e) {
                LOG.debugf("Cannot list the domain %s: %s", domain, e);
            }
        }
        return names;
    }

    /** A thread that runs none of the application's code may be a shared one that merely inherited its loader. */
    private void release(Thread thread) {
        if (!thread.isAlive() || thread.getContextClassLoader() != loader) {
            return;
        }
        if (Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> Objects.equals(frame.getClassLoaderName(), loader.getName()))) {
            LOG.warnf("%s left the thread '%s' running; interrupting it", deployment, thread.getName());
            thread.interrupt();
        } else {
            if (!thread.getName().equals(JDK_TIMER)) {
                LOG.warnf(
                        "%s left the thread '%s' alive; destroy() should shut down its executors and timers",
                        deployment, thread.getName());
            }
            thread.setContextClassLoader(ClassLoaderLeaks.class.getClassLoader());
        }
    }
}
