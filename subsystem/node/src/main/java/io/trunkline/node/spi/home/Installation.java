package io.trunkline.node.spi.home;

import io.trunkline.node.spi.NodeException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** An unpacked distribution. Nothing is ever written to it. */
public record Installation(Path directory) {
    /** The modules that every deployment sees. */
    public static final List<String> SHARED_MODULES = List.of(
            "io.trunkline.base",
            "io.trunkline.mux",
            "io.trunkline.peering",
            "io.trunkline.router",
            "io.trunkline.broker",
            "io.trunkline.amqp",
            "io.trunkline.cluster",
            "io.trunkline.coordination",
            "org.jgroups",
            "jakarta.inject.api");

    /** The samples that would only wait on a node without voters. */
    static final List<String> SAMPLES_THAT_NEED_VOTERS = List.of("sample-scheduler.sar", "sample-stock.sar");

    /** Returns the one that this JVM was started from. */
    public static Installation current() throws NodeException {
        String directory = System.getProperty("trunkline.install");
        if (directory == null) {
            throw new NodeException("the property trunkline.install is not set; start with bin/trunkline");
        }
        return new Installation(Path.of(directory));
    }

    public static String version() {
        return Objects.requireNonNullElse(Installation.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    public Path launcher() {
        return directory.resolve("bin/trunkline");
    }

    public Path defaults() {
        return directory.resolve("defaults");
    }

    public Path samples() {
        return directory.resolve("samples");
    }
}
