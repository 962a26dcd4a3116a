package io.trunkline.raft.internal.log;

import io.trunkline.base.spi.files.DurableFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Properties;

/**
 * The directory of one replica, {@code data/cluster/GROUP}.
 *
 * <ul>
 *   <li>{@code raft/} is the log, in Ratis's own format, and {@code journal/} has the state that it leads to.
 *   <li>{@code snapshots/} and {@code rebuild/} have copies of a journal in transit, and each start empties them.
 *   <li>{@code abstention} exists during an {@link Abstention}. It has the Java properties {@code version} and {@code term}.
 *   <li>{@code damaged-log/} keeps damaged files for the operator, and is never read.
 * </ul>
 *
 * Beside the directory, {@code damaged-ID/} keeps a replica that has lost its votes. The empty file {@code GROUP.started}
 * shows that a replica of a group other than the first has run here.
 */
public record ReplicaFiles(Path directory, String group) {
    /** Ratis's copy of the last entry that named the voters and was applied. */
    public static final String CONFIGURATION = "raft-meta.conf";

    public Path raft() {
        return directory.resolve("raft");
    }

    /** Ratis keeps its segments here, and its term and vote. */
    public Path log() {
        return raft().resolve(group).resolve("current");
    }

    public Path configuration() {
        return log().resolve(CONFIGURATION);
    }

    Path damagedLog() {
        return directory.resolve("damaged-log");
    }

    public Path abstention() {
        return directory.resolve("abstention");
    }

    /** Nothing if Ratis's file is missing or makes no sense, so that the votes of this id are forgotten. */
    public OptionalLong term() throws IOException {
        return number(metadata(), "term", "votedFor", "|[0-9a-f]{16}");
    }

    /** The term must be later than any in which this voter has voted. */
    void enterTerm(long term) throws IOException {
        DurableFiles.write(metadata(), "term=" + term + "\nvotedFor=\n");
    }

    private Path metadata() {
        return log().resolve("raft-meta");
    }

    /** From a file of Java properties, if that also has the other key with a value of this pattern. */
    static OptionalLong number(Path file, String key, String otherKey, String otherPattern) throws IOException {
        if (Files.notExists(file)) {
            return OptionalLong.empty();
        }
        var fields = new Properties();
        try {
            fields.load(new StringReader(Files.readString(file, StandardCharsets.ISO_8859_1)));
            return fields.getProperty(otherKey, "?").matches(otherPattern)
                    ? OptionalLong.of(Long.parseLong(fields.getProperty(key, "")))
                    : OptionalLong.empty();
        } catch (IllegalArgumentException e) {
            return OptionalLong.empty();
        }
    }
}
