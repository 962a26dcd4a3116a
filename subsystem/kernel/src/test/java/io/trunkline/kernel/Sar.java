package io.trunkline.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.kernel.spi.content.FileTrees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Builds archives for tests, from classes that are not on the class path. */
final class Sar {
    private final Map<String, byte[]> entries = new LinkedHashMap<>();

    /** Compiles sources, each holding one public type, and returns their class files by entry name. */
    static Map<String, byte[]> compile(String... sources) {
        try {
            Path out = Files.createTempDirectory("classes");
            JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
            List<String> options =
                    List.of("-proc:none", "-d", out.toString(), "-cp", System.getProperty("java.class.path"));
            assertThat(compiler.getTask(
                                    null,
                                    null,
                                    null,
                                    options,
                                    null,
                                    Arrays.stream(sources).map(Sar::source).toList())
                            .call())
                    .isTrue();
            Map<String, byte[]> classes = new TreeMap<>();
            for (Path file : FileTrees.walk(out)) {
                if (Files.isRegularFile(file)) {
                    classes.put(out.relativize(file).toString().replace('\\', '/'), Files.readAllBytes(file));
                }
            }
            FileTrees.delete(out);
            return classes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JavaFileObject source(String text) {
        Matcher type = Pattern.compile("public (?:final )?(?:class|@?interface) (\\w+)")
                .matcher(text);
        assertThat(type.find()).isTrue();
        return new SimpleJavaFileObject(
                URI.create("string:///" + type.group(1) + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return text;
            }
        };
    }

    Sar descriptor(String... mbeans) {
        return text("META-INF/jboss-service.xml", TestNode.server(mbeans));
    }

    /** The manifest has no final line end, like many that are typed. */
    Sar dependencies(String line) {
        return text("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\nDependencies: " + line);
    }

    Sar classes(Map<String, byte[]> classes, String prefix) {
        classes.forEach((name, bytes) -> {
            if (name.startsWith(prefix)) {
                entries.put(name, bytes);
            }
        });
        return this;
    }

    Sar text(String name, String text) {
        return entry(name, text.getBytes(StandardCharsets.UTF_8));
    }

    Sar entry(String name, byte[] bytes) {
        entries.put(name, bytes);
        return this;
    }

    /** Entries are not compressed, so a nested jar appears in the result as it is. */
    byte[] bytes() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(0);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
        return bytes.toByteArray();
    }

    void explode(Path folder) throws IOException {
        for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
            Path file = folder.resolve(entry.getKey());
            Files.createDirectories(file.getParent());
            Files.write(file, entry.getValue());
        }
    }
}
