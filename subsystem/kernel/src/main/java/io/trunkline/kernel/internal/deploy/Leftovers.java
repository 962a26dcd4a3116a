package io.trunkline.kernel.internal.deploy;

import java.util.Arrays;
import javax.management.JMException;
import org.jboss.logging.Logger;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import java.util.Objects;

/** What an undeployed application left behind that would keep its classes loaded. */
record Leftovers(String deployment, ClassLoader loader) {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    void remove(MBeanServer server) {
        Thread.getAllStackTraces().forEach(this::release);
        for (ObjectName name : server.queryNames(null, null)) {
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

    /** A thread that runs none of the application's code may be a shared one that merely inherited its loader. */
    private void release(Thread thread, StackTraceElement[] stack) {
        if (thread.getContextClassLoader() != loader) {
            return;
        }
        if (Arrays.stream(stack).anyMatch(frame -> Objects.equals(frame.getClassLoaderName(), loader.getName()))) {
            LOG.warnf("%s left the thread '%s' running; interrupting it", deployment, thread.getName());
            thread.interrupt();
        } else {
            thread.setContextClassLoader(Leftovers.class.getClassLoader());
        }
    }
}
