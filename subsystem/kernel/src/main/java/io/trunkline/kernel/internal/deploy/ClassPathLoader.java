package io.trunkline.kernel.internal.deploy;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.List;
import java.util.Objects;
import org.jboss.modules.LocalLoader;
import org.jboss.modules.Resource;
import org.jspecify.annotations.Nullable;

/** Shows a module the kernel's own class path, in a JVM that did not boot on JBoss Modules. */
final class ClassPathLoader implements LocalLoader {
    private final ClassLoader loader = Objects.requireNonNull(ClassPathLoader.class.getClassLoader());

    @Override
    public @Nullable Class<?> loadClassLocal(String name, boolean resolve) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    @Override
    public @Nullable Package loadPackageLocal(String name) {
        return loader.getDefinedPackage(name);
    }

    @Override
    public List<Resource> loadResourceLocal(String name) {
        return loader.resources(name)
                .<Resource>map(url -> new UrlResource(name, url))
                .toList();
    }

    private record UrlResource(String name, URL url) implements Resource {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public URL getURL() {
            return url;
        }

        @Override
        public InputStream openStream() throws IOException {
            return url.openStream();
        }

        /** Zero stands for unknown. */
        @Override
        public long getSize() {
            return 0;
        }
    }
}
