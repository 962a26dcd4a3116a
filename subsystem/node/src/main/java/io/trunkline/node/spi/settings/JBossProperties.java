package io.trunkline.node.spi.settings;

import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** The properties that JBoss AS and WildFly define, and that files and applications written for them read. */
public final class JBossProperties {
    private static final Path KERNEL_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    private JBossProperties() {}

    /** Sets those that the user has not set. */
    public static void publishTo(Properties properties, NodeOptions settings, Home home, Installation installation)
            throws IOException {
        Map<String, String> values = new HashMap<>();
        // JGroups cannot bind a wildcard, so these are the address that stacks use.
        String address = settings.advertised().getHostAddress();
        values.put("jboss.bind.address", address);
        values.put("jboss.bind.address.management", address);
        values.put("jboss.bind.address.private", address);
        values.put("java.rmi.server.hostname", address);
        values.put("jboss.socket.binding.port-offset", Integer.toString(settings.portOffset()));
        values.put("jboss.node.name", settings.name());
        values.put("jboss.server.name", settings.name());
        values.put("jboss.partition.name", settings.cluster().orElse("DefaultPartition"));
        hostName().ifPresent(name -> {
            values.put("jboss.qualified.host.name", name);
            values.put("jboss.host.name", name.replaceFirst("\\..*", ""));
        });
        Map.of(
                        "jboss.home", installation.directory(),
                        "jboss.server.base", home.directory(),
                        "jboss.server.home", home.directory(),
                        "jboss.server.config", home.directory().resolve("conf"),
                        "jboss.server.data", home.data(),
                        "jboss.server.temp", home.data().resolve("tmp"),
                        "jboss.server.log", home.directory().resolve("log"),
                        "jboss.server.lib", home.lib(),
                        "jboss.common.lib", home.lib())
                .forEach((name, directory) -> {
                    values.put(name + ".dir", directory.toString());
                    // Files append a name to these, whether or not the directory exists yet.
                    values.put(
                            name + ".url", directory.toFile().toURI().toString().replaceFirst("/?$", "/"));
                });
        values.forEach(properties::putIfAbsent);
    }

    /** InetAddress would ask a name server, which a check must not do and a boot should not wait for. */
    private static Optional<String> hostName() throws IOException {
        return Files.isReadable(KERNEL_HOST_NAME)
                ? Files.readAllLines(KERNEL_HOST_NAME).stream().findFirst()
                : Optional.ofNullable(System.getenv("COMPUTERNAME"));
    }
}
