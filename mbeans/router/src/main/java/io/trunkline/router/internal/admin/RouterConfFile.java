package io.trunkline.router.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import io.trunkline.messaging.spi.address.EntityType;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the definitions in a text file. After its first line, which has the format's version, each line is a change, with
 * fields split by tabs: {@code set}, a type, a name and {@code attribute=value} pairs, or {@code delete}, a type and a
 * name. A change is appended and synced; the file is written anew once most of its lines are outdated.
 */
final class RouterConfFile {
    private static final String HEADING = "trunkline router configuration, format ";
    private static final String VERSION = "1";
    private static final int SPARE_LINES = 64;

    private final Path file;

    /** The changes in the file; negative if the next cannot simply follow them. */
    private int lines = -1;

    RouterConfFile(Path file) {
        this.file = file;
    }

    /** Nothing if there is no file. Throws {@link IllegalStateException} if it is damaged, which leaves it as it is. */
    Optional<List<EntityDefinition>> read() throws IOException {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        byte[] bytes = Files.readAllBytes(file);
        // UTF-16 is an editor's work, and nothing can be appended to it.
        boolean utf8 = TextDecoder.markedCharset(bytes).orElse(UTF_8).equals(UTF_8);
        // A last line without its end is a change that a crash cut short, and that was never confirmed.
        int end = bytes.length;
        while (utf8 && end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        List<String> all = decode(bytes, end).lines().toList();
        requireHeading(all.isEmpty() ? "" : all.get(0));
        Map<List<String>, EntityDefinition> definitions = new LinkedHashMap<>();
        for (int i = 1; i < all.size(); i++) {
            try {
                if (!all.get(i).isBlank()) {
                    apply(List.of(all.get(i).split("\t", -1)), definitions);
                }
            } catch (IllegalArgumentException e) {
                throw damaged(i + 1, String.valueOf(e.getMessage()));
            }
        }
        if (end < bytes.length) {
            System.getLogger(RouterConfFile.class.getName())
                    .log(
                            Level.WARNING,
                            file + ":" + (all.size() + 1) + " has no line end, and is ignored as cut short;"
                                    + " if it is whole, add one and restart before the next change");
        }
        lines = utf8 && end == bytes.length ? all.size() - 1 : -1;
        return Optional.of(List.copyOf(definitions.values()));
    }

    private void requireHeading(String line) {
        if (line.equals(HEADING + VERSION)) {
            return;
        }
        if (line.matches(HEADING + "\\d+")) {
            throw new IllegalStateException("%s is in format %s, from a newer Trunkline; run that, or delete the file"
                    .formatted(file, line.substring(HEADING.length())));
        }
        throw damaged(1, "it must read '" + HEADING + VERSION + "', and no line may have spaces added at its end");
    }

    private String decode(byte[] bytes, int length) {
        try {
            return TextDecoder.decode(Arrays.copyOf(bytes, length), file.toString());
        } catch (EncodingException e) {
            throw new IllegalStateException(e.getMessage() + ", or delete it to start afresh", e);
        }
    }

    private static void apply(List<String> fields, Map<List<String>, EntityDefinition> definitions) {
        if (fields.size() < 3 || !List.of("set", "delete").contains(fields.get(0))) {
            throw new IllegalArgumentException(
                    "a line has 'set' or 'delete', a type and a name, with tabs between them");
        }
        EntityType type = Arrays.stream(EntityType.values())
                .filter(known -> known.label().equals(fields.get(1)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("its type is unknown"));
        if (fields.get(0).equals("delete")) {
            definitions.remove(fields.subList(1, 3));
            return;
        }
        Map<String, String> attributes = new HashMap<>(Map.of("name", fields.get(2)));
        for (String field : fields.subList(3, fields.size())) {
            String[] pair = field.split("=", 2);
            if (pair.length < 2) {
                throw new IllegalArgumentException("a field has no '='");
            }
            attributes.put(pair[0], pair[1]);
        }
        EntityDefinition definition = EntityDefinition.of(type, attributes);
        definitions.put(List.of(type.label(), definition.name()), definition);
    }

    private IllegalStateException damaged(int line, String problem) {
        return new IllegalStateException(
                file + ":" + line + ": " + problem + "; correct it, or delete the file to start afresh");
    }

    /** Stores one change to the {@code count} definitions that {@code before} gives. */
    void write(EntityDefinition changed, boolean deleted, int count, Supplier<Stream<EntityDefinition>> before)
            throws IOException {
        String line = deleted ? "delete\t" + changed.type().label() + "\t" + changed.name() + "\n" : line(changed);
        // A password that is changed or deleted is not to linger.
        boolean append = lines >= 0 && lines < 2 * count + SPARE_LINES && changed.type() != EntityType.CONNECTOR;
        int written = lines;
        lines = -1;
        if (append && Files.exists(file)) {
            try (FileChannel out = FileChannel.open(file, APPEND)) {
                for (ByteBuffer bytes = UTF_8.encode(line); bytes.hasRemaining(); ) {
                    out.write(bytes);
                }
                out.force(false);
            }
            lines = written + 1;
        } else {
            String others = before.get()
                    .filter(other ->
                            other.type() != changed.type() || !other.name().equals(changed.name()))
                    .map(RouterConfFile::line)
                    .collect(Collectors.joining());
            DurableFiles.write(file, HEADING + VERSION + "\n" + others + (deleted ? "" : line));
            lines = count;
        }
    }

    private static String line(EntityDefinition definition) {
        var line = new StringBuilder("set\t" + definition.type().label() + "\t" + definition.name());
        new TreeMap<>(definition.values())
                .forEach((key, value) ->
                        line.append('\t').append(key).append('=').append(value));
        return line.append('\n').toString();
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
