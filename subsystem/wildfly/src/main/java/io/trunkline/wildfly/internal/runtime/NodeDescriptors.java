package io.trunkline.wildfly.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.kernel.spi.descriptor.DescriptorReader;
import io.trunkline.kernel.spi.descriptor.DescriptorValue;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.node.spi.home.Home;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.ObjectName;
import org.jboss.modules.ModuleLoadException;

/** What a stand-alone node's new home holds, which the extension's module carries unchanged. */
public final class NodeDescriptors {
    private static final String STACKS = "conf/stacks.xml";

    private NodeDescriptors() {}

    /** Gives an MBean these attributes, in place of any that it has of the same names. */
    public static BeanSpec with(BeanSpec bean, Map<String, String> attributes) {
        List<BeanSpec.Setting> settings = new ArrayList<>(bean.settings());
        settings.removeIf(setting -> attributes.containsKey(setting.name()));
        attributes.forEach(
                (name, text) -> settings.add(new BeanSpec.Setting(bean.where(), name, new DescriptorValue.Text(text))));
        return new BeanSpec(
                bean.where(),
                bean.name(),
                bean.code(),
                bean.arguments(),
                settings,
                bean.dependencies(),
                bean.singleton());
    }

    /** The node's descriptors with the model's attributes, and without the listeners, which are resources here. */
    static List<DeploymentSpec> read(Map<ObjectName, Map<String, String>> attributes)
            throws IOException, ModuleLoadException, DeploymentException {
        Map<String, DeploymentSpec> guests = new TreeMap<>();
        for (var files = module().getClassLoader().iterateResources("deployments", false); files.hasNext(); ) {
            var file = files.next();
            String name = file.getName().substring(file.getName().lastIndexOf('/') + 1);
            var findings = new DescriptorFindings();
            try (InputStream in = file.openStream()) {
                List<BeanSpec> beans = DescriptorReader.read(in, name, findings).stream()
                        .filter(bean -> !bean.code().equals(AmqpListener.class.getName()))
                        .map(bean -> with(bean, attributes.getOrDefault(bean.name(), Map.of())))
                        .toList();
                findings.requireNoProblems();
                guests.put(name, new DeploymentSpec(name, beans, findings.notes(), null));
            }
        }
        return List.copyOf(guests.values());
    }

    static void provideStacks(Path home) throws IOException {
        Path file = home.resolve(STACKS);
        if (Files.notExists(file)) {
            try (InputStream in = requireNonNull(module().getClassLoader().getResourceAsStream(STACKS))) {
                DurableFiles.write(file, in.readAllBytes());
            }
        } else if (DurableFiles.isBlank(file)) {
            throw new IOException(Home.blankFile(file));
        }
    }

    private static org.jboss.modules.Module module() {
        return org.jboss.modules.Module.forClass(NodeDescriptors.class);
    }
}
