package io.trunkline.raft.internal.membership;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.VoterGroup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who a data directory is, and which group it knows. Until it knows one, the file has another name, so that the node does
 * not count as a clustered one.
 *
 * <p>The file has Java properties: {@code version}, {@code peer}, {@code storage}, {@code group}, {@code founders},
 * {@code voters}, and each voter's name, host and port as last heard.
 *
 * @param peer empty while the node has nothing to do with any group
 * @param hasStorage whether a replica has run under this id, which may then have voted
 */
record PeerIdentity(String peer, @Nullable VoterGroup group, boolean hasStorage) {
    private static final String FILE = "identity";

    private static final String VERSION = "1";
    private static final String CANDIDATE = "candidate";

    static PeerIdentity read(Path directory) throws IOException {
        PrivateFiles.restrict(directory);
        Path file = directory.resolve(FILE);
        file = Files.exists(file) ? file : directory.resolve(CANDIDATE);
        if (Files.notExists(file)) {
            return new PeerIdentity("", null, false);
        }
        var fields = new Properties();
        try {
            fields.load(new StringReader(TextDecoder.decode(Files.readAllBytes(file), file.toString())));
            if (!field(fields, "version").equals(VERSION)) {
                throw new IOException(file + " has format version " + field(fields, "version")
                        + ", and this release reads version " + VERSION + "; use the release that wrote it");
            }
            return new PeerIdentity(
                    id(field(fields, "peer")),
                    file.endsWith(CANDIDATE) ? null : groupOf(fields),
                    flag(fields, "storage"));
        } catch (IllegalArgumentException | EncodingException e) {
            throw new IOException(
                    file + " is damaged (" + e.getMessage() + "); delete " + directory
                            + ", and bring the node back with 'trunkline voter replace'",
                    e);
        }
    }

    private static VoterGroup groupOf(Properties fields) {
        List<GroupPeer> voters = new ArrayList<>();
        for (String id : ids(fields, "voters")) {
            voters.add(new GroupPeer(
                    id,
                    requireField(fields, id + ".name"),
                    field(fields, id + ".host"),
                    Integer.parseInt(field(fields, id + ".port"))));
        }
        return new VoterGroup(UUID.fromString(field(fields, "group")).toString(), ids(fields, "founders"), voters);
    }

    private static List<String> ids(Properties fields, String name) {
        return Arrays.stream(field(fields, name).split(",", -1))
                .map(PeerIdentity::id)
                .toList();
    }

    private static String id(String text) {
        if (!text.matches("[0-9a-f]{16}")) {
            throw new IllegalArgumentException("'" + text + "' is no peer's id");
        }
        return text;
    }

    /** Damage must not read as false, or a voter would forget that it has voted. */
    private static boolean flag(Properties fields, String name) {
        String text = field(fields, name);
        if (!text.matches("(?i)true|false")) {
            throw new IllegalArgumentException("its '" + name + "' is '" + text + "', and neither true nor false");
        }
        return Boolean.parseBoolean(text);
    }

    private static String field(Properties fields, String name) {
        return requireField(fields, name).strip();
    }

    private static String requireField(Properties fields, String name) {
        return Optional.ofNullable(fields.getProperty(name))
                .orElseThrow(() -> new IllegalArgumentException("it has no '" + name + "'"));
    }

    /** Returns itself, once it is synced. */
    PeerIdentity write(Path directory) throws IOException {
        var fields = new Properties();
        fields.putAll(Map.of("version", VERSION, "peer", peer, "storage", Boolean.toString(hasStorage)));
        if (group != null) {
            fields.setProperty("group", group.id());
            fields.setProperty("founders", String.join(",", group.founders()));
            fields.setProperty(
                    "voters", group.voters().stream().map(GroupPeer::id).collect(Collectors.joining(",")));
            for (GroupPeer voter : group.voters()) {
                fields.putAll(Map.of(
                        voter.id() + ".name",
                        voter.name(),
                        voter.id() + ".host",
                        voter.host(),
                        voter.id() + ".port",
                        Integer.toString(voter.port())));
            }
        }
        var text = new ByteArrayOutputStream();
        fields.store(text, "This node's place among the voters. Never copy it to another node.");
        DurableFiles.write(
                PrivateFiles.directory(directory).resolve(group == null ? CANDIDATE : FILE), text.toByteArray());
        if (group != null) {
            Files.deleteIfExists(directory.resolve(CANDIDATE));
        }
        DurableFiles.syncDirectory(directory);
        return this;
    }
}
