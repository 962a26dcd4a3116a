package io.trunkline.kernel;

import io.trunkline.kernel.internal.lifecycle.LifecycleTimeout;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.management.MBeanServer;
import org.jboss.modules.ModuleLoader;
import org.jspecify.annotations.Nullable;

/** What a {@link Kernel} needs to know. Each {@code with} method returns a copy. */
public record KernelOptions(
        Path deployments,
        Path work,
        MBeanServer server,
        @Nullable ModuleLoader modules,
        List<String> sharedModules,
        @Nullable NodeRuntime runtime,
        Duration lifecycleTimeout) {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    /**
     * Options for a kernel that uses the platform MBean server, and whose deployments see the class path.
     *
     * @param deployments the directory to deploy from
     * @param work a directory for the kernel alone, where it keeps its copies of what is deployed
     */
    public static KernelOptions of(Path deployments, Path work) {
        return new KernelOptions(
                deployments, work, ManagementFactory.getPlatformMBeanServer(), null, List.of(), null, DEFAULT_TIMEOUT);
    }

    /** Registers all MBeans with this server. */
    public KernelOptions withMBeanServer(MBeanServer mbeanServer) {
        return new KernelOptions(deployments, work, mbeanServer, modules, sharedModules, runtime, lifecycleTimeout);
    }

    /**
     * Hides the class path from deployments. They see Java SE, the shared modules, and those of the loader's other
     * modules that their manifests ask for.
     */
    public KernelOptions withModules(ModuleLoader loader, List<String> shared) {
        return new KernelOptions(deployments, work, server, loader, List.copyOf(shared), runtime, lifecycleTimeout);
    }

    /** Has the router run on this runtime, which the caller closes after the kernel. Without one it makes its own. */
    public KernelOptions withRuntime(NodeRuntime node) {
        return new KernelOptions(deployments, work, server, modules, sharedModules, node, lifecycleTimeout);
    }

    /**
     * Sets how long each of an MBean's four lifecycle steps may take. The default is 30 seconds. The system
     * property {@code trunkline.lifecycle.timeout} overrides both.
     */
    public KernelOptions withLifecycleTimeout(Duration timeout) {
        return new KernelOptions(
                deployments, work, server, modules, sharedModules, runtime, LifecycleTimeout.inRange(timeout));
    }
}
