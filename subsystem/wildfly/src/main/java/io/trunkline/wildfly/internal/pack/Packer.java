package io.trunkline.wildfly.internal.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.node.spi.home.Installation;
import io.trunkline.wildfly.internal.runtime.KernelService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Makes the archive that is unpacked over a WildFly installation, from the modules of the stand-alone distribution
 * that the extension needs. Libraries get names of our own, so that they stand beside WildFly's.
 */
public final class Packer {
    private static final String EXTENSION = "io.trunkline.wildfly";
    private static final String NEEDS = """
            java.se io.trunkline.amqp io.trunkline.base io.trunkline.broker io.trunkline.kernel
            io.trunkline.messaging io.trunkline.mux io.trunkline.node io.trunkline.security io.netty
            org.jboss.as.controller org.jboss.as.sar org.jboss.as.server org.jboss.dmr org.jboss.logging
            org.jboss.modules org.jboss.msc org.jboss.staxmapper org.jboss.vfs""";

    /** What WildFly has, and must be shared with it. */
    private static final Pattern WILDFLY_OWN = Pattern.compile("(java|jdk|jakarta|org\\.jboss)\\..*");

    private final Path distribution;
    private final Map<String, byte[]> entries = new TreeMap<>();
    private final Set<String> copied = new HashSet<>();

    private Packer(Path distribution) {
        this.distribution = distribution;
    }

    /** Takes the distribution's directory, the extension's jar, a directory of further files, and the archive to write. */
    public static void main(String[] arguments) throws IOException {
        var packer = new Packer(Path.of(arguments[0]));
        Path jar = Path.of(arguments[1]);
        packer.addTree(folder(EXTENSION) + "defaults/", packer.distribution.resolve("defaults"));
        packer.entries.put(folder(EXTENSION) + jar.getFileName(), Files.readAllBytes(jar));
        packer.describe(
                EXTENSION,
                List.of(jar.getFileName().toString(), "defaults"),
                packer.all(List.of(NEEDS.strip().split("\\s+")), ""));
        packer.describe(KernelService.API, List.of(), packer.all(Installation.SHARED_MODULES, " export=\"true\""));
        packer.addTree("", Path.of(arguments[2]));
        packer.entries.put("docs/licenses/trunkline.txt", Files.readAllBytes(packer.distribution.resolve("LICENSE")));
        packer.entries.put(
                "docs/licenses/trunkline-third-party.txt",
                Files.readAllBytes(packer.distribution.resolve("THIRD-PARTY.txt")));
        try (var zip = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[3])))) {
            for (Map.Entry<String, byte[]> entry : packer.entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
    }

    private List<String> all(List<String> modules, String options) throws IOException {
        List<String> dependencies = new ArrayList<>();
        for (String module : modules) {
            dependencies.add(dependency(module, options));
        }
        return dependencies;
    }

    /** Copies a module with all that it needs, and returns the element that depends on it. */
    private String dependency(String module, String options) throws IOException {
        boolean ours = !WILDFLY_OWN.matcher(module).matches();
        String name = ours && !module.startsWith("io.trunkline.") ? "io.trunkline.lib." + module : module;
        Path source = distribution.resolve(folder(module));
        if (ours && (Files.exists(source) || !options.contains("optional")) && copied.add(module)) {
            copy(source, name);
        }
        // WildFly's modules offer their extensions as services, which ours must not take for its own.
        return "<module name=\"%s\"%s%s/>".formatted(name, ours ? " services=\"import\"" : "", options);
    }

    private void copy(Path source, String name) throws IOException {
        List<String> jars = new ArrayList<>();
        List<String> dependencies = new ArrayList<>();
        for (XmlElement section : XmlReader.read(source.resolve("module.xml")).children()) {
            for (XmlElement root : section.children("resource-root")) {
                String jar = requireNonNull(root.attribute("path"));
                jars.add(jar);
                entries.put(folder(name) + jar, Files.readAllBytes(source.resolve(jar)));
            }
            for (XmlElement need : section.children("module")) {
                dependencies.add(dependency(
                        requireNonNull(need.attribute("name")),
                        "true".equals(need.attribute("optional")) ? " optional=\"true\"" : ""));
            }
        }
        describe(name, jars, dependencies);
    }

    private void describe(String name, List<String> roots, List<String> dependencies) {
        var xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml.append("<module xmlns=\"urn:jboss:module:1.9\" name=\"" + name + "\">\n  <resources>\n");
        roots.forEach(root -> xml.append("    <resource-root path=\"" + root + "\"/>\n"));
        xml.append("  </resources>\n  <dependencies>\n");
        dependencies.forEach(dependency -> xml.append("    " + dependency + "\n"));
        xml.append("  </dependencies>\n</module>\n");
        entries.put(folder(name) + "module.xml", xml.toString().getBytes(UTF_8));
    }

    private void addTree(String prefix, Path root) throws IOException {
        for (Path file : FileTrees.walk(root)) {
            if (Files.isRegularFile(file)) {
                entries.put(prefix + root.relativize(file).toString().replace('\\', '/'), Files.readAllBytes(file));
            }
        }
    }

    private static String folder(String module) {
        return "modules/" + module.replace('.', '/') + "/main/";
    }
}
