package io.trunkline.node.spi.home;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.node.internal.log.Logging;
import io.trunkline.node.spi.NodeException;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jboss.logging.Logger;
import org.jboss.modules.DependencySpec;
import org.jboss.modules.Module;
import org.jboss.modules.ModuleDependencySpecBuilder;
import org.jboss.modules.ModuleLoadException;
import org.jboss.modules.ModuleLoader;
import org.jboss.modules.ModuleSpec;
import org.jboss.modules.ResourceLoaderSpec;
import org.jboss.modules.ResourceLoaders;
import org.jgroups.JChannel;
import org.jspecify.annotations.Nullable;

/** The node's modules, and one more that holds the jars in the home's {@code lib/}. They stay open until the JVM ends. */
public final class HomeLibraries extends ModuleLoader {
    private static final String MODULE = "io.trunkline.lib";
    private static final List<String> JDK_MODULES = List.of("java.se", "jdk.unsupported");

    private final List<Path> jars;
    private final ModuleSpec spec;

    private HomeLibraries(List<Path> jars, ModuleSpec spec) {
        this.jars = jars;
        this.spec = spec;
    }

    /** Opens the jars, and runs none of their code. */
    public static HomeLibraries open(Home home) throws IOException {
        ModuleSpec.Builder spec = ModuleSpec.build(MODULE);
        // The first dependency that has a class provides it, so a second copy of JGroups in lib/ is never used.
        Stream.concat(JDK_MODULES.stream(), Installation.SHARED_MODULES.stream())
                .forEach(name -> spec.addDependency(dependency(name)));
        spec.addDependency(DependencySpec.OWN_DEPENDENCY);
        List<Path> jars = jarsIn(home.lib());
        for (Path jar : jars) {
            try {
                spec.addResourceRoot(
                        ResourceLoaderSpec.createResourceLoaderSpec(ResourceLoaders.createJarResourceLoader(
                                new JarFile(jar.toFile(), false, ZipFile.OPEN_READ, JarFile.runtimeVersion()))));
            } catch (IOException e) {
                throw new NodeException(
                        "%s cannot be read as a jar (%s); copy it again, or remove it"
                                .formatted(jar, NodeException.describe(e)),
                        e);
            }
        }
        return new HomeLibraries(jars, spec.create());
    }

    /** Sees the jars, and what every deployment sees. */
    public ClassLoader classLoader() {
        try {
            return loadModule(MODULE).getClassLoader();
        } catch (ModuleLoadException e) {
            throw new IllegalStateException("the installation lacks a module", e);
        }
    }

    /** The modules that every deployment of this node sees. */
    public List<String> sharedModules() {
        return Stream.concat(Installation.SHARED_MODULES.stream(), Stream.of(MODULE))
                .toList();
    }

    /** DriverManager looks for drivers only once, and not in these jars. */
    public void registerJdbcDrivers() throws NodeException {
        if (jars.isEmpty()) {
            return;
        }
        Logger.getLogger(Logging.CATEGORY)
                .infof("Libraries: %s", jars.stream().map(Path::getFileName).toList());
        try {
            // Loading a driver registers it for deployments.
            for (Driver driver : ServiceLoader.load(Driver.class, classLoader())) {
                DriverManager.registerDriver(forJGroups(driver));
            }
        } catch (SQLException | ServiceConfigurationError | LinkageError e) {
            throw new NodeException(
                    "a JDBC driver in lib/ cannot be loaded (" + e + "); add what it needs, or remove its jar", e);
        }
    }

    /** DriverManager gives a caller, such as JDBC_PING2, only drivers whose class the caller's own loader finds. */
    private static Driver forJGroups(Driver driver) {
        return (Driver) Proxy.newProxyInstance(
                JChannel.class.getClassLoader(),
                new Class<?>[] {Driver.class},
                (proxy, method, arguments) -> Reflection.invoke(method, driver, arguments));
    }

    @Override
    protected @Nullable Module preloadModule(String name) throws ModuleLoadException {
        return name.equals(MODULE) ? super.preloadModule(name) : preloadModule(name, Module.getBootModuleLoader());
    }

    @Override
    protected @Nullable ModuleSpec findModule(String name) {
        return name.equals(MODULE) ? spec : null;
    }

    private static DependencySpec dependency(String name) {
        return new ModuleDependencySpecBuilder()
                .setModuleLoader(Module.getBootModuleLoader())
                .setName(name)
                .build();
    }

    private static List<Path> jarsIn(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> String.valueOf(file.getFileName()).matches("(?i)[^.].*\\.jar"))
                    .sorted()
                    .toList();
        }
    }
}
