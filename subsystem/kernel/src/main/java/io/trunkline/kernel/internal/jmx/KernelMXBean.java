package io.trunkline.kernel.internal.jmx;

import io.trunkline.kernel.internal.deploy.Dependency;
import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import java.util.List;

/** The management interface of {@code trunkline:type=Kernel}. */
@Description("Deploys and undeploys descriptors and archives. A deployment has settled when it has started, has failed,"
        + " or waits for something that is missing")
public interface KernelMXBean {
    @Description("The names of all deployments")
    String[] getDeployments();

    @Description("What each deployment needs, which deployment provides it, and why it is missing if it is")
    List<Dependency> getDependencies();

    @Description(
            "Writes a file into the deployments directory, and returns its state once it has settled. A file that cannot be read or loaded is refused")
    String deploy(
            @Description("A file name that ends in .sar or -service.xml") String name,
            @Description("The file's content") byte[] content);

    @Description("Deletes a file from the deployments directory, and returns once its MBeans are gone")
    void undeploy(@Description("The deployment's name") String name);

    @Description("Applies all changes in the deployments directory now, and returns once every deployment has settled")
    void scan();

    @Description("Lists the running MBeans that would stop with this MBean, in order, and changes nothing")
    @ReadOnly
    String[] previewStop(@Description("The ObjectName of a deployed MBean") String objectName);
}
