package io.trunkline.kernel.spi.content;

import io.trunkline.kernel.spi.descriptor.BeanSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A private copy of a deployed file, which no later change to the file can disturb.
 *
 * @param name the deployment's name
 * @param copy the folder that holds the copy
 * @param classPath the folders and jars to load classes from
 * @param imports what the manifest asks for
 * @param described whether there is a descriptor; an archive without one is a library
 * @param beans what the descriptor declares
 * @param notes what was translated or ignored
 * @param loader what loads its classes, if another container has provided that
 */
public record DeploymentContent(
        String name,
        Path copy,
        List<Path> classPath,
        List<ModuleImport> imports,
        boolean described,
        List<BeanSpec> beans,
        List<String> notes,
        @Nullable ClassLoader loader) {

    public static boolean isArchive(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".sar");
    }

    public static boolean isDeployable(String name) {
        return isArchive(name) || name.toLowerCase(Locale.ROOT).endsWith("-service.xml");
    }

    /** Deletes the copy. */
    public void discard() {
        FileTrees.deleteOrWarn(copy);
    }
}
