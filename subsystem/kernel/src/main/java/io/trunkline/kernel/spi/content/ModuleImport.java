package io.trunkline.kernel.spi.content;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * One entry of a manifest's {@code Dependencies:} line.
 *
 * @param name another archive's file name, or the name of a module
 * @param optional whether the archive loads without it
 * @param export whether archives that depend on this one see it too
 * @param prefixed whether an archive was named as WildFly needs it, after {@code deployment.}
 */
public record ModuleImport(String name, boolean optional, boolean export, boolean prefixed) {
    private static final String HEADER = "Dependencies:";
    private static final String FOLD = "(\r\n|\r|\n) ";
    private static final String WILDFLY_PREFIX = "deployment.";
    private static final int MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
    private static final List<String> FLAGS = List.of("optional", "export", "services", "annotations", "meta-inf");

    public boolean isArchive() {
        return DeploymentContent.isArchive(name);
    }

    /** The JDK's reader drops a last line that has no line end and refuses a BOM, and manifests are often typed. */
    static List<ModuleImport> read(Path manifest, String where, DescriptorFindings findings) throws IOException {
        if (!Files.isRegularFile(manifest)) {
            return List.of();
        }
        String text;
        try (InputStream in = Files.newInputStream(manifest)) {
            // A fold may split a character, and old tools wrote other headers in any encoding. Latin-1 keeps the bytes.
            String wanted = new String(in.readNBytes(MAX_MANIFEST_BYTES), StandardCharsets.ISO_8859_1)
                    .replaceAll(FOLD, "")
                    .replaceAll("(?i)(?<![^\\r\\n])(?!" + HEADER + ")[\\w-]++: [^\\r\\n]*+", "");
            text = TextDecoder.decode(wanted.getBytes(StandardCharsets.ISO_8859_1), where)
                    .replaceAll(FOLD, "");
        } catch (EncodingException e) {
            findings.problem(where, e.problem() + "; save it as UTF-8");
            return List.of();
        }
        return text.lines()
                .filter(line -> line.regionMatches(true, 0, HEADER, 0, HEADER.length()))
                .flatMap(line -> Arrays.stream(line.substring(HEADER.length()).split(",")))
                .filter(entry -> !entry.isBlank())
                .map(entry -> parse(entry.strip(), where, findings))
                .toList();
    }

    private static ModuleImport parse(String entry, String where, DescriptorFindings findings) {
        List<String> words = List.of(entry.split("\\s+"));
        List<String> flags = words.subList(1, words.size());
        for (String flag : flags) {
            if (!FLAGS.contains(flag)) {
                findings.problem(
                        where,
                        "'%s' in '%s' is not one of %s; separate dependencies with commas"
                                .formatted(flag, entry, FLAGS));
            }
        }
        String name = words.get(0);
        if (name.startsWith(WILDFLY_PREFIX) && DeploymentContent.isArchive(name.substring(WILDFLY_PREFIX.length()))) {
            name = name.substring(WILDFLY_PREFIX.length());
        }
        return new ModuleImport(name, flags.contains("optional"), flags.contains("export"), !name.equals(words.get(0)));
    }
}
