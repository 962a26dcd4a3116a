package io.trunkline.kernel.internal.jmx;

import io.trunkline.kernel.internal.deploy.Deployer;
import io.trunkline.kernel.internal.deploy.DeploymentDirectory;
import io.trunkline.kernel.internal.deploy.DeploymentReport;
import io.trunkline.kernel.internal.lifecycle.LifecycleOperation;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import java.util.List;

/** Shows one deployment's latest report. */
record DeploymentControl(String name, Deployer deployer, DeploymentDirectory directory) implements DeploymentMXBean {
    @Override
    public String getName() {
        return name;
    }

    @Override
    public String getState() {
        return report().status().state().name();
    }

    @Override
    public String getProblem() {
        return report().status().problem();
    }

    @Override
    public String[] getMBeans() {
        return report().mbeans().toArray(String[]::new);
    }

    @Override
    public String[] getNotes() {
        return report().notes().toArray(String[]::new);
    }

    @Override
    public void start() {
        deployer.operator().perform(name, LifecycleOperation.START);
    }

    @Override
    public void stop() {
        deployer.operator().perform(name, LifecycleOperation.DESTROY);
    }

    @Override
    public String redeploy() {
        return KernelControl.refusing(() -> directory.redeploy(name).state().name());
    }

    @Override
    public String[] previewStop() {
        return deployer.operator().previewStop(name).toArray(String[]::new);
    }

    @Override
    public String[] previewStart() {
        return deployer.operator().previewStart(name).toArray(String[]::new);
    }

    private DeploymentReport report() {
        DeploymentReport report = deployer.board().reports().get(name);
        // The MBean outlives its deployment by a moment.
        return report != null
                ? report
                : new DeploymentReport(
                        new DeploymentStatus(name, DeploymentState.STOPPED, "undeployed", null), List.of(), List.of());
    }
}
