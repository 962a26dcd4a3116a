package io.trunkline.kernel.internal.embed;

import static java.util.Objects.requireNonNull;

import io.trunkline.kernel.DeploymentStatus;
import io.trunkline.kernel.internal.content.Content;
import io.trunkline.kernel.internal.content.Stager;
import io.trunkline.kernel.internal.deploy.Deployer;
import io.trunkline.kernel.internal.deploy.DeploymentDirectory;
import io.trunkline.kernel.internal.deploy.DeploymentModules;
import io.trunkline.kernel.internal.deploy.Report;
import io.trunkline.kernel.internal.descriptor.BeanSpec;
import io.trunkline.kernel.internal.jmx.KernelControl;
import io.trunkline.kernel.internal.lifecycle.LifecycleTimeout;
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
import org.jspecify.annotations.Nullable;

/** A kernel with no directory. It has the same MBeans, injection and lifecycle as one that has. */
public final class EmbeddedKernel implements AutoCloseable {
    /**
     * MBeans that are deployed and undeployed together.
     *
     * @param loader null if their classes are in the shared modules
     */
    public record Guest(
            String name,
            List<BeanSpec> beans,
            List<String> notes,
            @Nullable ClassLoader loader) {}

    private final Stager stager;
    private final Deployer deployer;
    private final KernelControl control;

    /** The advice answers those who ask the kernel's MBeans to deploy or undeploy. */
    public EmbeddedKernel(
            MBeanServer server,
            DeploymentModules modules,
            NodeRuntime runtime,
            Path work,
            Duration lifecycleTimeout,
            String advice)
            throws IOException {
        stager = new Stager(work);
        deployer = new Deployer(server, modules, runtime, LifecycleTimeout.orProperty(lifecycleTimeout));
        var directory = new DeploymentDirectory(work, stager, deployer);
        directory.refuse(advice);
        control = new KernelControl(server, deployer, directory);
        control.register();
    }

    /** Adds or replaces deployments as one batch, and returns when they have settled. */
    public List<DeploymentStatus> deploy(List<Guest> guests) throws IOException {
        List<Content> contents = new ArrayList<>();
        for (Guest guest : guests) {
            contents.add(stager.stage(guest.name(), guest.beans(), guest.notes(), guest.loader()));
        }
        Map<String, Report> reports = deployer.put(contents).join();
        return guests.stream()
                .map(guest -> requireNonNull(reports.get(guest.name())).status())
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
