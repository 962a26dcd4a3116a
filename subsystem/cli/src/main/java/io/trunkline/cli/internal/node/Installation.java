package io.trunkline.cli.internal.node;

import java.nio.file.Path;
import java.util.Objects;

/** An unpacked distribution. Nothing is ever written to it. */
public record Installation(Path directory) {
    /** Returns the one that this JVM was started from. */
    public static Installation current() throws CommandException {
        String directory = System.getProperty("trunkline.install");
        if (directory == null) {
            throw new CommandException("the property trunkline.install is not set; start with bin/trunkline");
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
