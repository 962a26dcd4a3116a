package io.trunkline.kernel.spi.content;

import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.kernel.spi.descriptor.DescriptorReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies deployed files into a work directory, and reads them there. */
public final class Stager {
    public static final String DESCRIPTOR = "META-INF/jboss-service.xml";
    private static final String COPY_PREFIX = "content-";

    private final Path work;

    /** Clears away the copies that an earlier run left in the work directory. */
    public Stager(Path work) throws IOException {
        this.work = Files.createDirectories(work).toAbsolutePath().normalize();
        try (Stream<Path> entries = Files.list(work)) {
            entries.filter(entry -> String.valueOf(entry.getFileName()).startsWith(COPY_PREFIX))
                    .forEach(FileTrees::deleteOrWarn);
        }
    }

    /** Stages a file as the deployment of the given name, or throws all that is wrong with it. */
    public DeploymentContent stage(Path file, String name) throws DeploymentException {
        DescriptorFindings findings = new DescriptorFindings();
        try {
            DeploymentContent content = stage(file, name, findings);
            if (findings.problems().isEmpty()) {
                return content;
            }
            content.discard();
        } catch (IOException e) {
            findings.problem(name, FileTrees.describe(e));
        }
        throw new DeploymentException(String.join("\n", findings.problems()));
    }

    /** Stages as much of a file as can be read, and reports the rest. */
    public DeploymentContent stage(Path file, String name, DescriptorFindings findings) throws IOException {
        Path copy = Files.createTempDirectory(work, COPY_PREFIX);
        if (!DeploymentContent.isArchive(name)) {
            List<BeanSpec> beans = DescriptorReader.read(file, name, findings);
            return new DeploymentContent(name, copy, List.of(), List.of(), true, beans, findings.notes(), null);
        }
        try {
            Unpacker.unpack(file, copy);
            return readArchive(name, copy, findings);
        } catch (IOException e) {
            FileTrees.deleteOrWarn(copy);
            throw e;
        }
    }

    /** Stages MBeans that have no file. Without a loader, their classes are those that every deployment sees. */
    public DeploymentContent stage(String name, List<BeanSpec> beans, List<String> notes, @Nullable ClassLoader loader)
            throws IOException {
        return new DeploymentContent(
                name, Files.createTempDirectory(work, COPY_PREFIX), List.of(), List.of(), true, beans, notes, loader);
    }

    private static DeploymentContent readArchive(String name, Path root, DescriptorFindings findings)
            throws IOException {
        List<Path> classPath = new ArrayList<>(List.of(root));
        List<Path> strayDescriptors = new ArrayList<>();
        boolean hasCode = false;
        for (Path file : FileTrees.walk(root)) {
            Path entry = root.relativize(file);
            String lowerCase = entry.toString().toLowerCase(Locale.ROOT);
            hasCode |= lowerCase.endsWith(".class") || lowerCase.endsWith(".jar");
            if (lowerCase.endsWith(".jar") && Files.isRegularFile(file)) {
                if (entry.getNameCount() == 1 || entry.startsWith("lib")) {
                    classPath.add(file);
                    if (!Truncation.hasZipEnd(file)) {
                        findings.problem(name + "/" + entry, "this is not a complete jar; copy it again");
                    }
                } else {
                    findings.note(
                            name + "/" + entry, "this jar is ignored: only those at the root or under lib/ are loaded");
                }
            } else if (DeploymentContent.isDeployable(lowerCase) && !entry.equals(Path.of(DESCRIPTOR))) {
                strayDescriptors.add(entry);
            }
        }
        String manifest = JarFile.MANIFEST_NAME;
        List<ModuleImport> imports = ModuleImport.read(root.resolve(manifest), name + "/" + manifest, findings);
        boolean described = Files.exists(root.resolve(DESCRIPTOR));
        List<BeanSpec> beans = List.of();
        if (described) {
            beans = DescriptorReader.read(root.resolve(DESCRIPTOR), name + "/" + DESCRIPTOR, findings);
            strayDescriptors.forEach(entry ->
                    findings.note(name + "/" + entry, "this file is ignored: only " + DESCRIPTOR + " is deployed"));
        } else if (!strayDescriptors.isEmpty()) {
            findings.problem(name, "there is no " + DESCRIPTOR + "; move " + strayDescriptors.get(0) + " there");
        } else if (hasCode) {
            findings.note(name, "there is no " + DESCRIPTOR + ", so this is a library for other archives");
        } else {
            findings.problem(name, "there is no " + DESCRIPTOR + "; add one that declares the MBeans");
        }
        return new DeploymentContent(name, root, classPath, imports, described, beans, findings.notes(), null);
    }
}
