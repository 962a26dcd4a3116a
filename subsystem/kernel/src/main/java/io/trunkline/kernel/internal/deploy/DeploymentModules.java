package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.ModuleImport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.zip.ZipFile;
import org.jboss.modules.DependencySpec;
import org.jboss.modules.JDKModuleFinder;
import org.jboss.modules.LocalDependencySpecBuilder;
import org.jboss.modules.ModuleDependencySpecBuilder;
import org.jboss.modules.ModuleLoadException;
import org.jboss.modules.ModuleLoader;
import org.jboss.modules.ModuleSpec;
import org.jboss.modules.ResourceLoader;
import org.jboss.modules.ResourceLoaderSpec;
import org.jboss.modules.ResourceLoaders;
import org.jboss.modules.filter.PathFilters;
import org.jspecify.annotations.Nullable;

/** Gives each version of each deployment a module of its own. */
public final class DeploymentModules extends ModuleLoader {
    private static final List<String> JDK_MODULES = List.of("java.se", "jdk.unsupported");

    /** A module, and what must be closed with it. */
    record Loaded(String name, ClassLoader loader, List<ResourceLoader> roots) {}

    private final @Nullable ModuleLoader base;
    private final List<String> shared;
    private final Map<String, ModuleSpec> defining = new ConcurrentHashMap<>();
    private long generation;

    /** With no base loader, deployments see the kernel's class path instead of modules. */
    public DeploymentModules(@Nullable ModuleLoader base, List<String> shared) {
        this.base = base;
        this.shared = shared;
    }

    /** Loads a module for the content, given the modules of those archives in its manifest that are deployed. */
    Loaded load(DeploymentContent content, Map<String, Loaded> archives) throws DeploymentException {
        String name = "deployment." + content.name() + "#" + ++generation;
        ClassLoader provided = content.loader();
        if (provided != null) {
            return new Loaded(name, provided, List.of());
        }
        List<ResourceLoader> roots = new ArrayList<>();
        try {
            ModuleSpec.Builder spec = ModuleSpec.build(name);
            for (Path path : content.classPath()) {
                ResourceLoader root = Files.isDirectory(path)
                        ? ResourceLoaders.createPathResourceLoader(path)
                        : ResourceLoaders.createJarResourceLoader(
                                new JarFile(path.toFile(), false, ZipFile.OPEN_READ, JarFile.runtimeVersion()));
                roots.add(root);
                spec.addResourceRoot(ResourceLoaderSpec.createResourceLoaderSpec(root));
            }
            addDependencies(spec, content, archives);
            defining.put(name, spec.create());
            return new Loaded(name, loadModule(name).getClassLoader(), roots);
        } catch (IOException | ModuleLoadException | RuntimeException e) {
            unload(name, roots);
            throw new DeploymentException(content.name() + ": cannot be loaded: " + BeanFailure.describe(e));
        } finally {
            defining.remove(name);
        }
    }

    void unload(Loaded loaded) {
        unload(loaded.name(), loaded.roots());
    }

    @Override
    protected @Nullable ModuleSpec findModule(String name) {
        ModuleSpec spec = defining.get(name);
        return spec != null ? spec : JDKModuleFinder.getInstance().findModule(name, this);
    }

    /** The first dependency that has a class provides it, so an archive's own copy of our API is never used. */
    private void addDependencies(ModuleSpec.Builder spec, DeploymentContent content, Map<String, Loaded> archives)
            throws IOException {
        if (base == null) {
            spec.setFallbackLoader(new ClassPathLoader());
        } else {
            JDK_MODULES.forEach(name -> spec.addDependency(dependency(this, name, true, false)));
            for (String name : shared) {
                spec.addDependency(dependency(base, name, false, false));
            }
        }
        spec.addDependency(new LocalDependencySpecBuilder()
                .setImportFilter(PathFilters.acceptAll())
                .setExport(true)
                .build());
        for (ModuleImport wanted : content.imports()) {
            Loaded archive = archives.get(wanted.name());
            if (archive != null) {
                spec.addDependency(dependency(this, archive.name(), false, wanted.export()));
            } else if (!wanted.isArchive() && base != null) {
                requireExists(base, wanted);
                spec.addDependency(dependency(base, wanted.name(), wanted.optional(), wanted.export()));
            }
        }
    }

    private static void requireExists(ModuleLoader loader, ModuleImport wanted) throws IOException {
        try {
            if (!wanted.optional()) {
                loader.loadModule(wanted.name());
            }
        } catch (ModuleLoadException e) {
            throw new IOException(
                    "Dependencies: in the manifest names '%s', which is neither a .sar nor a module of this node; correct it, or add 'optional'"
                            .formatted(wanted.name()),
                    e);
        }
    }

    private static DependencySpec dependency(ModuleLoader loader, String name, boolean optional, boolean export) {
        return new ModuleDependencySpecBuilder()
                .setModuleLoader(loader)
                .setName(name)
                .setOptional(optional)
                .setImportServices(true)
                .setExport(export)
                .build();
    }

    private void unload(String name, List<ResourceLoader> roots) {
        org.jboss.modules.Module module = findLoadedModuleLocal(name);
        if (module != null) {
            unloadModuleLocal(name, module);
        }
        roots.forEach(ResourceLoader::close);
    }
}
