package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.mux.internal.config.draft.XmlTag;
import io.trunkline.mux.spi.ConfigurationException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jgroups.JChannel;
import org.jspecify.annotations.Nullable;

/** Where a stack file is: a file or, when {@code file} is null, a URL. {@code source} names it in messages. */
record StackFileLocation(String source, @Nullable Path file, String url) {
    private static final Pattern SCHEME = Pattern.compile("(?i)(file|jar|https?|vfs\\w*):.*|\\w{2,}://.*");
    private static final Pattern RESOURCE_PREFIX = Pattern.compile("^(resource:|classpath:)?/*");
    private static final int TIMEOUT_MILLIS = 5_000;

    /** The stacks for use as a plain library: {@code tcp}, on loopback, of stock JGroups protocols. */
    static StackFileLocation builtIn() {
        URL url = Objects.requireNonNull(StackFileLocation.class.getResource("built-in-stacks.xml"));
        return new StackFileLocation("built-in stacks", null, url.toExternalForm());
    }

    /** Finds a URL, else a file, else a resource. */
    static StackFileLocation find(String location, ClassLoader resources) {
        String name = location.strip();
        if (name.isEmpty()) {
            throw new ConfigurationException("no stack file is named; give a path, a URL or a resource");
        }
        try {
            if (SCHEME.matcher(name).matches() && !name.startsWith("classpath:")) {
                return of(XmlTag.masked("url", name), new URL(name));
            }
            return fileOrResource(Path.of(name), name, resources);
        } catch (MalformedURLException | IllegalArgumentException e) {
            throw new ConfigurationException(XmlTag.masked("url", name) + ": not a path or URL: " + e.getMessage());
        }
    }

    /** Finds a file beside this one, else a resource. An include is never fetched. */
    StackFileLocation include(String name, ClassLoader resources) {
        if (SCHEME.matcher(name).matches()) {
            throw new ConfigurationException("nothing is fetched; name a file or a resource");
        }
        try {
            return fileOrResource(file == null ? Path.of(name) : file.resolveSibling(name), name, resources);
        } catch (InvalidPathException e) {
            throw new ConfigurationException("not a path: " + e.getMessage());
        }
    }

    private static StackFileLocation fileOrResource(Path file, String name, ClassLoader resources) {
        if (Files.exists(file)) {
            return new StackFileLocation(file.toString(), file, "");
        }
        String resource = RESOURCE_PREFIX.matcher(name).replaceFirst("");
        URL url = resources.getResource(resource);
        if (url == null) {
            url = JChannel.class.getResource("/" + resource);
        }
        if (url == null) {
            throw new ConfigurationException(name + ": no such file or resource"
                    + (Path.of(name).isAbsolute() ? "" : " (looked for " + file.toAbsolutePath() + ")"));
        }
        return of(name, url);
    }

    private static StackFileLocation of(String source, URL url) {
        if (url.getProtocol().equals("file")) {
            String path = URLDecoder.decode(url.getPath().replace("+", "%2B"), StandardCharsets.UTF_8);
            return new StackFileLocation(source, new File(path).toPath(), "");
        }
        return new StackFileLocation(source, null, url.toExternalForm());
    }

    /** The last part of the name, without its extension. */
    String baseName() {
        return source.replaceFirst("\\?.*", "").replaceFirst(".*[/\\\\:]", "").replaceFirst("(?<=.)\\.[^.]*$", "");
    }

    XmlElement read(FileFingerprints fingerprints) {
        if (file != null) {
            return XmlReader.read(fingerprints.read(file), source);
        }
        try {
            URLConnection connection = new URL(url).openConnection();
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            // A cached jar stays open, and goes on showing its old content after it is replaced.
            connection.setUseCaches(false);
            try (InputStream in = connection.getInputStream()) {
                return XmlReader.read(in, source);
            }
        } catch (IOException e) {
            throw new XmlException(source, 0, "cannot be read: " + XmlTag.masked("url", e.toString()));
        }
    }
}
