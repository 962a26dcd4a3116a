package io.trunkline.kernel.internal.jmx;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** The management interface of {@code trunkline:type=Deployment,name=FILE}. */
@Description("One descriptor or archive in the deployments directory")
public interface DeploymentMXBean {
    @Description("The file's name")
    String getName();

    @Description("STARTED, WAITING, FAILED or STOPPED")
    String getState();

    @Description("Why the deployment is not running, or why its replacement was refused; empty if there is no problem")
    String getProblem();

    @Description("The names of the MBeans that the deployment declares")
    String[] getMBeans();

    @Description("The parts of the descriptor or archive that were translated or ignored")
    String[] getNotes();

    @Description("Starts the deployment's MBeans after a stop or a failure, and then the MBeans that depend on them")
    void start();

    @Description("Stops and destroys the deployment's MBeans, after the MBeans that depend on them")
    void stop();

    @Description("Reads the file again, replaces its MBeans, and returns the new state")
    String redeploy();

    @Description("Lists the running MBeans that stop() would stop, in order, and changes nothing")
    @ReadOnly
    String[] previewStop();

    @Description("Lists the MBeans that start() would start if none failed, in order, and changes nothing")
    @ReadOnly
    String[] previewStart();
}
