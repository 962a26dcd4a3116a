package io.trunkline.kernel.spi.embed;

import static java.util.Objects.requireNonNull;

import io.trunkline.kernel.internal.deploy.Deployer;
import io.trunkline.kernel.internal.deploy.DeploymentDirectory;
import io.trunkline.kernel.internal.deploy.DeploymentModules;
import io.trunkline.kernel.internal.deploy.DeploymentReport;
import io.trunkline.kernel.internal.jmx.KernelControl;
import io.trunkline.kernel.internal.lifecycle.LifecycleTimeout;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.Stager;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.modules.ModuleLoader;
import org.jspecify.annotations.Nullable;

/** A kernel with no directory. It has the same MBeans, injection and lifecycle as one that has. */
public final class EmbeddedKernel implements AutoCloseable {
    /**
     * MBeans that are deployed and undeployed together.
     *
     * @param loader null if their classes are in the shared modules
     */
    public record DeploymentSpec(
            String name,
            List<BeanSpec> beans,
            List<String> notes,
            @Nullable ClassLoader loader) {}

    private final Stager stager;
    private final Deployer deployer;
    private final KernelControl control;

    /**
     * Starts a kernel with no deployments.
     *
     * @param advice answers those who ask the kernel's MBeans to deploy or undeploy
     * @param votersAdvice tells a deployment that waits for voters how to get them
     */
    public EmbeddedKernel(
            MBeanServer server,
            ModuleLoader modules,
            List<String> sharedModules,
            NodeRuntime runtime,
            Path work,
            Duration lifecycleTimeout,
            String advice,
            String votersAdvice)
            throws IOException {
        stager = new Stager(work);
        deployer = new Deployer(
                server,
                new DeploymentModules(modules, sharedModules),
                runtime,
                LifecycleTimeout.orProperty(lifecycleTimeout),
                votersAdvice);
        var directory = new DeploymentDirectory(work, stager, deployer);
        directory.refuse(advice);
        control = new KernelControl(server, deployer, directory);
        control.register();
    }

    /** Adds or replaces deployments as one batch, and returns when they have settled. */
    public List<DeploymentStatus> deploy(List<DeploymentSpec> specs) throws IOException {
        List<DeploymentContent> contents = new ArrayList<>();
        for (DeploymentSpec spec : specs) {
            contents.add(stager.stage(spec.name(), spec.beans(), spec.notes(), spec.loader()));
        }
        Map<String, DeploymentReport> reports = deployer.put(contents).join();
        return specs.stream()
                .map(spec -> requireNonNull(reports.get(spec.name())).status())
                .toList();
    }

    /** Returns once the deployment's MBeans are gone. */
    public void undeploy(String name) {
        deployer.remove(name).join();
    }

    public boolean has(String name) {
        return deployer.board().reports().containsKey(name);
    }

    public Optional<Object> objectOf(ObjectName name) {
        return deployer.objectOf(name);
    }

    @Override
    public void close() {
        deployer.close();
        control.unregister();
    }
}
