package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A factory's settings as its attributes change them. A node gives all its factories their defaults through system properties. */
public final class MuxSettingsEditor implements Supplier<MuxSettings> {
    private static final long SMALLEST_BYTES = 64 << 10;
    private static final long YOUTH_MILLIS = TimeUnit.HOURS.toMillis(1);

    public volatile String nodeName = System.getProperty("trunkline.node.name", "");
    public volatile String clusterName = System.getProperty("trunkline.cluster.name", "");
    public volatile int portOffset = Integer.getInteger("trunkline.port.offset", 0);
    public volatile Role role = role(System.getProperty("trunkline.role", "CORE"));
    public volatile Path spoolDirectory =
            Path.of(System.getProperty("trunkline.spool.dir", System.getProperty("java.io.tmpdir")));
    public volatile String stateDirectory = System.getProperty("trunkline.state.dir", "");
    public volatile List<String> expectedServices = List.of();
    public volatile long registrationTimeoutMillis = 10_000;
    public volatile long transferTimeoutMillis = 30_000;
    public volatile long windowBytes = 2 << 20;
    public volatile long retentionBytes =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);
    public volatile long spoolBytes = 1 << 30;
    private final Supplier<String> domain;

    public MuxSettingsEditor(Supplier<String> domain) {
        this.domain = domain;
    }

    @Override
    public MuxSettings get() {
        return new MuxSettings(
                nodeName,
                clusterName,
                portOffset,
                role,
                spoolDirectory,
                domain.get(),
                stateDirectory.isEmpty() ? null : Path.of(stateDirectory),
                expectedServices,
                registrationTimeoutMillis,
                new MuxLimits(windowBytes, retentionBytes, spoolBytes, YOUTH_MILLIS, transferTimeoutMillis));
    }

    public static Role role(String name) {
        for (Role role : Role.values()) {
            if (role.name().equalsIgnoreCase(name.strip())) {
                return role;
            }
        }
        throw new IllegalArgumentException(
                "Role is '" + name + "', and must be one of " + Arrays.toString(Role.values()));
    }

    public static long bytes(String attribute, long value) {
        return Bounds.within(attribute, value, SMALLEST_BYTES, 1L << 40);
    }

    public static long millis(String attribute, long value) {
        return Bounds.within(attribute, value, 1, TimeUnit.DAYS.toMillis(1));
    }
}
