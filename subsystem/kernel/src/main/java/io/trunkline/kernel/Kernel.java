package io.trunkline.kernel;

import io.trunkline.kernel.internal.deploy.Deployer;
import io.trunkline.kernel.internal.deploy.DeploymentDirectory;
import io.trunkline.kernel.internal.deploy.DeploymentModules;
import io.trunkline.kernel.internal.deploy.DeploymentReport;
import io.trunkline.kernel.internal.jmx.KernelControl;
import io.trunkline.kernel.internal.lifecycle.LifecycleContext;
import io.trunkline.kernel.internal.lifecycle.LifecycleTimeout;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.Stager;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import javax.management.MBeanServer;

/**
 * Keeps the MBeans of a directory's descriptors and archives running, and follows changes to the directory.
 *
 * <p>A deployment has <em>settled</em> when it has started, has failed, or waits for something that is not on its way.
 */
public final class Kernel implements AutoCloseable {

    private final Deployer deployer;
    private final DeploymentDirectory directory;
    private final KernelControl control;
    private boolean closed;

    private Kernel(KernelOptions options) throws IOException {
        MBeanServer server = options.server();
        if (server.isRegistered(KernelControl.NAME)) {
            throw new IllegalStateException("another kernel already runs on this MBean server");
        }
        LifecycleContext.silenceMsc();
        Files.createDirectories(options.deployments());
        Stager stager = new Stager(options.work());
        DeploymentModules modules = new DeploymentModules(options.modules(), options.sharedModules());
        deployer = new Deployer(
                server,
                modules,
                options.runtime(),
                LifecycleTimeout.orProperty(options.lifecycleTimeout()),
                VotersNeededException.ADVICE);
        directory = new DeploymentDirectory(options.deployments(), stager, deployer);
        control = new KernelControl(server, deployer, directory);
        control.register();
    }

    /** Creates a kernel that deploys nothing yet, so that another thread can close it while it starts. */
    public static Kernel create(KernelOptions options) throws IOException {
        return new Kernel(options);
    }

    /** Deploys what is in the directory, begins to watch it, and returns once those deployments have settled. */
    public void start() throws IOException {
        directory.watch();
    }

    /** All deployments, by name. */
    public List<DeploymentStatus> deployments() {
        return deployer.board().reports().values().stream()
                .map(DeploymentReport::status)
                .toList();
    }

    /**
     * Writes a descriptor or archive into the directory, and returns once it has settled.
     *
     * @throws DeploymentException if it cannot be read or loaded; nothing is then written, and an older version stays
     */
    public DeploymentStatus deploy(String name, byte[] content) throws DeploymentException {
        return directory.deploy(name, content);
    }

    /**
     * Deletes a deployment from the directory, and returns once its MBeans are gone.
     *
     * @throws DeploymentException if there is none of that name, or it cannot be deleted
     */
    public void undeploy(String name) throws DeploymentException {
        directory.undeploy(name);
    }

    /** Stops and then destroys every MBean, in the reverse of the order in which they came up. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        directory.close();
        deployer.close();
        control.unregister();
    }
}
