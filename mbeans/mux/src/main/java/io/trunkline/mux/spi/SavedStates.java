package io.trunkline.mux.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.files.DurableFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** The files in a state directory. They can be listed and deleted whether or not a node runs. */
public record SavedStates(Path directory) {
    private static final int READABLE_CHARS = 40;

    /** What a file holds. */
    public enum Kind {
        /** The state that the service's next start resumes from. */
        STATE(".state"),
        /** Which hosts stayed when this one left. A saved state beside it is older than theirs. */
        HANDOVER(".handover"),
        /** A state that was replaced, and is kept only for the operator. */
        SET_ASIDE(".set-aside");

        private final String suffix;

        Kind(String suffix) {
            this.suffix = suffix;
        }
    }

    /**
     * One file.
     *
     * @param service if the header cannot be read, the id as far as the file's name shows it
     * @param group the stack's name, after the cluster's if there is one
     * @param problem why the header cannot be read; empty if it can
     */
    public record Entry(
            String service,
            String domain,
            String group,
            Kind kind,
            long savedAtMillis,
            long bytes,
            Path file,
            String problem) {
        /** Whether the two are one file, or a state and its handover. Their names tell, since a header may be damaged. */
        public boolean belongsWith(Entry other) {
            return stem().equals(other.stem());
        }

        private String stem() {
            String name = file.getFileName().toString();
            return name.substring(0, name.length() - kind.suffix.length());
        }
    }

    /** A service id may be any text, so the name has only its plain characters, and a digest of the whole. */
    public Path file(String domain, String group, String service, Kind kind) {
        UUID digest =
                UUID.nameUUIDFromBytes(String.join("\n", domain, group, service).getBytes(UTF_8));
        String unique = kind == Kind.SET_ASIDE ? "-" + UUID.randomUUID() : "";
        return directory.resolve(
                "%s.%016x%s%s".formatted(readable(service), digest.getMostSignificantBits(), unique, kind.suffix));
    }

    private static String readable(String service) {
        String plain = service.replaceAll("[^A-Za-z0-9-]", "_");
        return plain.substring(0, Math.min(plain.length(), READABLE_CHARS));
    }

    /** By service. */
    public List<Entry> list() throws IOException {
        List<Entry> entries = new ArrayList<>();
        if (Files.isDirectory(directory)) {
            for (Kind kind : Kind.values()) {
                try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + kind.suffix)) {
                    for (Path file : files) {
                        entries.add(describe(file, kind));
                    }
                }
            }
        }
        entries.sort(
                Comparator.comparing(Entry::service).thenComparing(Entry::group).thenComparing(Entry::kind));
        return entries;
    }

    private static Entry describe(Path file, Kind kind) throws IOException {
        long bytes = Files.size(file);
        try {
            SavedStateHeader header = SavedStateHeader.read(file);
            return new Entry(
                    header.service(), header.domain(), header.group(), kind, header.savedAtMillis(), bytes, file, "");
        } catch (IOException e) {
            String name = file.getFileName().toString();
            return new Entry(
                    name.substring(0, name.indexOf('.')),
                    "",
                    "",
                    kind,
                    Files.getLastModifiedTime(file).toMillis(),
                    bytes,
                    file,
                    String.valueOf(e.getMessage()));
        }
    }

    /** The files of a service id, on whichever stack. */
    public List<Entry> of(String service) throws IOException {
        return list().stream()
                .filter(it -> it.service().equals(it.problem().isEmpty() ? service : readable(service)))
                .toList();
    }

    public void forget(List<Entry> entries) throws IOException {
        for (Entry entry : entries) {
            Files.deleteIfExists(entry.file());
        }
        DurableFiles.syncDirectory(directory);
    }
}
