package io.trunkline.wildfly.internal.runtime;

import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.settings.NodeOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;

/** The system properties that MBeans, stack files and descriptors read. The JVM outlives a reload, so they are taken back. */
public final class NodeProperties {
    public static final String INSECURE = "insecure";

    private static final Map<String, String> ATTRIBUTES =
            Map.of("--name", "node-name", "--cluster", "cluster-name", "--bind", "bind-address");
    private static final Pattern OPTION = Pattern.compile("^--([a-z-]+)");

    private final Map<String, Optional<String>> previous = new HashMap<>();
    private final Path home;
    private final NodeOptions settings;

    NodeProperties(Map<String, String> attributes) {
        var wanted = new Properties();
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("trunkline."))
                .forEach(name -> wanted.setProperty(name, System.getProperty(name, "")));
        attributes.forEach(wanted::setProperty);
        boolean insecure = "true".equals(wanted.remove(INSECURE));
        settings = read(wanted);
        if (!settings.bind().isLoopbackAddress() && !insecure) {
            throw new IllegalArgumentException(
                    "bind-address " + settings.bind().getHostAddress()
                            + " is not a loopback address, and cluster traffic is not encrypted. On a network that you trust, set insecure=true");
        }
        settings.publishTo(wanted);
        home = Path.of(System.getProperty("jboss.server.base.dir", ""))
                .resolve(wanted.getProperty(NodeSettings.HOME, ""))
                .toAbsolutePath();
        wanted.setProperty(NodeSettings.HOME, home.toString());
        wanted.putIfAbsent("trunkline.spool.dir", home.resolve("data/tmp/spool").toString());
        wanted.putIfAbsent("trunkline.state.dir", home.resolve("data/state").toString());
        for (String name : wanted.stringPropertyNames()) {
            previous.put(name, Optional.ofNullable(System.setProperty(name, wanted.getProperty(name, ""))));
        }
    }

    /** Checks them as {@code trunkline run} does, and names the attribute where that would name an option. */
    public static NodeOptions read(Properties properties) {
        try {
            return NodeOptions.from(properties);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    OPTION.matcher(String.valueOf(e.getMessage()))
                            .replaceFirst(option -> ATTRIBUTES.getOrDefault(option.group(), "$1")),
                    e);
        }
    }

    Path home() {
        return home;
    }

    NodeOptions settings() {
        return settings;
    }

    void withdraw() {
        previous.forEach((name, value) ->
                value.ifPresentOrElse(text -> System.setProperty(name, text), () -> System.clearProperty(name)));
    }
}
