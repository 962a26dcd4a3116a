package io.trunkline.kernel.spi.embed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.management.ObjectName;

/** Tells a service archive that is written for Trunkline from one that an application server should run by itself. */
public final class TrunklineUse {
    private static final Set<String> DOMAINS = Set.of("jgroups.mux", "trunkline");

    /** A class names all that it refers to near its beginning. */
    private static final int MOST_BYTES_READ = 4 << 20;

    private TrunklineUse() {}

    /** Whether a descriptor declares one of our classes or a singleton, or depends on one of our MBeans. */
    public static boolean isDeclaredBy(List<BeanSpec> beans) {
        return beans.stream()
                .anyMatch(bean -> bean.code().startsWith("io.trunkline.")
                        || bean.singleton() != null
                        || bean.dependencies().stream()
                                .map(ObjectName::getDomain)
                                .anyMatch(DOMAINS::contains));
    }

    /** Whether a class file refers to our API, or is one of the MBeans and has a {@code @Named} injection point. */
    public static boolean isInClass(String path, InputStream classFile, List<BeanSpec> beans) throws IOException {
        String text = new String(classFile.readNBytes(MOST_BYTES_READ), ISO_8859_1);
        return text.contains("io/trunkline/")
                || (text.contains("Ljakarta/inject/Inject;")
                        && text.contains("Ljakarta/inject/Named;")
                        && beans.stream()
                                .anyMatch(bean -> path.equals(bean.code().replace('.', '/') + ".class")));
    }

    /** Applies both tests to a staged archive. */
    public static boolean isIn(DeploymentContent content) throws IOException {
        if (isDeclaredBy(content.beans())) {
            return true;
        }
        for (Path root : content.classPath()) {
            if (Files.isDirectory(root) ? isInFolder(root, content.beans()) : isInJar(root, content.beans())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInFolder(Path root, List<BeanSpec> beans) throws IOException {
        for (Path file : FileTrees.walk(root)) {
            String path = root.relativize(file).toString().replace('\\', '/');
            if (path.endsWith(".class") && Files.isRegularFile(file)) {
                try (InputStream in = Files.newInputStream(file)) {
                    if (isInClass(path, in, beans)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private static boolean isInJar(Path jar, List<BeanSpec> beans) throws IOException {
        try (var zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : zip.stream()
                    .filter(each -> each.getName().endsWith(".class"))
                    .toList()) {
                try (InputStream in = zip.getInputStream(entry)) {
                    if (isInClass(entry.getName(), in, beans)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }
}
