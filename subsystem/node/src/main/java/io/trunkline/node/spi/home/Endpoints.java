package io.trunkline.node.spi.home;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.node.spi.NodeException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;

/** Where a running node listens. It keeps this in its home, which is how commands find it. */
public record Endpoints(long pid, String host, int httpPort, int jmxPort, boolean tls) {
    private static final String VERSION = "1";

    /** Returns nothing if no node runs in the home. A node that was killed leaves its last endpoints behind. */
    public static Optional<Endpoints> read(Home home) throws IOException {
        var stored = new Properties();
        try {
            stored.load(new StringReader(Files.readString(file(home))));
            if (!VERSION.equals(stored.getProperty("version"))) {
                throw new IllegalArgumentException("not version " + VERSION);
            }
            return Optional.of(new Endpoints(
                    Long.parseLong(stored.getProperty("pid", "")),
                    stored.getProperty("host", ""),
                    Integer.parseInt(stored.getProperty("http.port", "")),
                    Integer.parseInt(stored.getProperty("jmx.port", "")),
                    Boolean.parseBoolean(stored.getProperty("tls"))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            throw new NodeException(
                    file(home) + " is damaged, or from another version; restarting the node rewrites it", e);
        }
    }

    public String httpUrl() {
        return (tls ? "https://" : "http://") + authority(httpPort) + "/";
    }

    public String jmxUrl() {
        return "service:jmx:rmi:///jndi/rmi://" + authority(jmxPort) + "/jmxrmi";
    }

    public void write(Home home) throws IOException {
        DurableFiles.write(
                file(home),
                String.join(
                        "\n",
                        "version=" + VERSION,
                        "pid=" + pid,
                        "host=" + host,
                        "tls=" + tls,
                        "http.port=" + httpPort,
                        "jmx.port=" + jmxPort + "\n"));
    }

    public static Path file(Home home) {
        return home.data().resolve("node.properties");
    }

    private String authority(int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
