package io.trunkline.wildfly.internal.runtime;

import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.Stager;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.kernel.spi.descriptor.DescriptorReader;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.kernel.spi.embed.TrunklineUse;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jboss.as.server.DeploymentProcessorTarget;
import org.jboss.as.server.deployment.AttachmentKey;
import org.jboss.as.server.deployment.Attachments;
import org.jboss.as.server.deployment.DeploymentPhaseContext;
import org.jboss.as.server.deployment.DeploymentUnit;
import org.jboss.as.server.deployment.DeploymentUnitProcessingException;
import org.jboss.as.server.deployment.Phase;
import org.jboss.as.server.deployment.module.ModuleDependency;
import org.jboss.as.server.deployment.module.ResourceRoot;
import org.jboss.as.service.descriptor.JBossServiceXmlDescriptor;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;
import org.jboss.vfs.VirtualFile;

/**
 * Takes the service archives that use Trunkline from WildFly's service deployer, which injects nothing and starts
 * siblings in any order, and gives them to the kernel. WildFly still mounts them and loads their classes.
 */
public final class SarProcessors {
    /** What the kernel is to deploy. */
    private record Parsed(List<BeanSpec> beans, List<String> notes) {}

    private static final AttachmentKey<Parsed> PARSED = AttachmentKey.create(Parsed.class);

    private final KernelService host;
    private final DeploymentBatcher batcher;

    public SarProcessors(KernelService host) {
        this.host = host;
        this.batcher = new DeploymentBatcher(host);
    }

    public void addTo(DeploymentProcessorTarget target, String subsystem) {
        target.addDeploymentProcessor(subsystem, Phase.DEPENDENCIES, Phase.DEPENDENCIES_SAR_MODULE + 1, this::claim);
        target.addDeploymentProcessor(subsystem, Phase.INSTALL, Phase.INSTALL_SERVICE_DEPLOYMENT + 1, this::install);
    }

    private void claim(DeploymentPhaseContext context) throws DeploymentUnitProcessingException {
        DeploymentUnit unit = context.getDeploymentUnit();
        ResourceRoot root = unit.getAttachment(Attachments.DEPLOYMENT_ROOT);
        boolean described = unit.hasAttachment(JBossServiceXmlDescriptor.ATTACHMENT_KEY);
        if (root == null || !(described || DeploymentContent.isDeployable(unit.getName()))) {
            return;
        }
        try {
            var findings = new DescriptorFindings();
            List<BeanSpec> beans = described ? read(root.getRoot(), nameOf(unit), findings) : List.of();
            if (!TrunklineUse.isDeclaredBy(beans) && !hasOurClasses(unit, root, beans)) {
                return;
            }
            findings.requireNoProblems();
            unit.getAttachment(Attachments.MODULE_SPECIFICATION)
                    .addSystemDependency(ModuleDependency.Builder.of(
                                    org.jboss.modules.Module.getBootModuleLoader(), KernelService.API)
                            .setImportServices(true)
                            .build());
            if (described) {
                unit.removeAttachment(JBossServiceXmlDescriptor.ATTACHMENT_KEY);
                unit.putAttachment(PARSED, new Parsed(beans, findings.notes()));
            }
        } catch (IOException e) {
            throw new DeploymentUnitProcessingException(nameOf(unit) + " cannot be read", e);
        } catch (DeploymentException e) {
            throw new DeploymentUnitProcessingException(e.getMessage());
        }
    }

    private void install(DeploymentPhaseContext context) {
        DeploymentUnit unit = context.getDeploymentUnit();
        Parsed parsed = unit.getAttachment(PARSED);
        if (parsed != null) {
            var guest = new DeploymentSpec(
                    nameOf(unit),
                    parsed.beans(),
                    parsed.notes(),
                    unit.getAttachment(Attachments.MODULE).getClassLoader());
            ServiceName name = SarService.nameOf(unit.getServiceName());
            ServiceBuilder<?> builder = context.getRequirementServiceTarget().addService();
            builder.provides(name);
            builder.requires(KernelService.SERVICE);
            builder.setInstance(new SarService(name, guest, host, batcher)).install();
        }
    }

    private static List<BeanSpec> read(VirtualFile root, String name, DescriptorFindings findings) throws IOException {
        boolean isArchive = root.isDirectory();
        try (InputStream in = (isArchive ? root.getChild(Stager.DESCRIPTOR) : root).openStream()) {
            return DescriptorReader.read(in, isArchive ? name + "/" + Stager.DESCRIPTOR : name, findings);
        }
    }

    private static boolean hasOurClasses(DeploymentUnit unit, ResourceRoot main, List<BeanSpec> beans)
            throws IOException {
        List<ResourceRoot> roots = new ArrayList<>(List.of(main));
        roots.addAll(unit.getAttachmentList(Attachments.RESOURCE_ROOTS));
        for (ResourceRoot root : roots) {
            for (VirtualFile file :
                    root.getRoot().getChildrenRecursively(each -> each.getName().endsWith(".class") && each.isFile())) {
                try (InputStream in = file.openStream()) {
                    if (TrunklineUse.isInClass(file.getPathNameRelativeTo(root.getRoot()), in, beans)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private static String nameOf(DeploymentUnit unit) {
        return unit.getParent() == null ? unit.getName() : unit.getParent().getName() + "/" + unit.getName();
    }
}
