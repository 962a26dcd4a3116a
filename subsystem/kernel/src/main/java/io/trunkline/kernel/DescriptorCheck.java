package io.trunkline.kernel;

import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.internal.wiring.Blueprint;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.kernel.spi.content.ModuleImport;
import io.trunkline.kernel.spi.content.Stager;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.DependencyOrder;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.kernel.spi.descriptor.DescriptorReader;
import io.trunkline.kernel.spi.embed.TrunklineUse;
import io.trunkline.kernel.spi.embed.WildFlyForms;
import io.trunkline.mux.JChannelFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.management.ObjectName;

/** Checks descriptors and archives without deploying them, opening a socket or needing the MBeans' classes. */
public final class DescriptorCheck {
    private DescriptorCheck() {}

    /** Whether a file is meant as a descriptor or archive, going by its name or its root element. */
    public static boolean accepts(Path file) {
        if (DeploymentContent.isDeployable(file.normalize().toString())) {
            return true;
        }
        try {
            return DescriptorReader.isRoot(XmlReader.read(file));
        } catch (XmlException e) {
            return false;
        }
    }

    /** Reports all of a file's problems, and every form in it that would be translated or ignored. */
    public static CheckReport check(Path file) {
        return check(file, false);
    }

    /** The same, and also the forms that WildFly refuses although it has the subsystem. */
    public static CheckReport checkForWildFly(Path file) {
        return check(file, true);
    }

    private static CheckReport check(Path file, boolean forWildFly) {
        DescriptorFindings findings = new DescriptorFindings();
        if (!Files.exists(file)) {
            findings.problem(file.toString(), "no such file");
        } else if (DeploymentContent.isArchive(file.normalize().toString())) {
            checkArchive(file, forWildFly, findings);
        } else {
            List<BeanSpec> beans = DescriptorReader.read(file, file.toString(), findings);
            checkBeans(beans, findings);
            if (forWildFly) {
                WildFlyForms.check(file, file.toString(), TrunklineUse.isDeclaredBy(beans), findings);
            }
        }
        return new CheckReport(findings.problems(), findings.notes());
    }

    private static void checkArchive(Path file, boolean forWildFly, DescriptorFindings findings) {
        try {
            Path work = Files.createTempDirectory("trunkline-check");
            try {
                DeploymentContent content =
                        new Stager(work).stage(file, file.normalize().toString(), findings);
                checkBeans(content.beans(), findings);
                for (ModuleImport other : content.imports()) {
                    if (forWildFly && other.isArchive() && !other.prefixed()) {
                        findings.problem(
                                content.name() + "/META-INF/MANIFEST.MF",
                                "WildFly does not find the dependency '%s'; write 'deployment.%s', which a node takes too"
                                        .formatted(other.name(), other.name()));
                    }
                }
                if (forWildFly && content.described()) {
                    WildFlyForms.check(
                            content.copy().resolve(Stager.DESCRIPTOR),
                            content.name() + "/" + Stager.DESCRIPTOR,
                            TrunklineUse.isIn(content),
                            findings);
                }
            } finally {
                FileTrees.delete(work);
            }
        } catch (IOException e) {
            findings.problem(file.toString(), FileTrees.describe(e));
        }
    }

    private static void checkBeans(List<BeanSpec> beans, DescriptorFindings findings) {
        Map<ObjectName, BeanSpec> byName = new LinkedHashMap<>();
        for (BeanSpec bean : beans) {
            byName.put(bean.name(), bean);
            // The factory's class is always at hand, so its attributes can be checked too.
            if (bean.code().equals(JChannelFactory.class.getName())) {
                Blueprint.of(bean, Objects.requireNonNull(JChannelFactory.class.getClassLoader()), findings);
            }
        }
        DependencyOrder<ObjectName> order =
                new DependencyOrder<>(byName.keySet(), name -> Objects.requireNonNull(byName.get(name))
                        .dependencies());
        for (List<ObjectName> cycle : order.cycles()) {
            findings.problem(Objects.requireNonNull(byName.get(cycle.get(0))).where(), DependencyOrder.describe(cycle));
        }
    }
}
