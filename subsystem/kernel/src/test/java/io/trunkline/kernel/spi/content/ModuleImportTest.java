package io.trunkline.kernel.spi.content;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModuleImportTest {
    private final DescriptorFindings findings = new DescriptorFindings();

    @TempDir
    Path folder;

    private List<String> read(String text, Charset charset) throws IOException {
        Path manifest = Files.writeString(folder.resolve("MANIFEST.MF"), text, charset);
        return ModuleImport.read(manifest, "MANIFEST.MF", findings).stream()
                .map(ModuleImport::name)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aMarkedManifestIsRead(String charset) throws IOException {
        assertThat(read("\uFEFFDependencies: caf\u00e9.sar, b.\r\n sar\r\nBuilt-By: me", Charset.forName(charset)))
                .containsExactly("caf\u00e9.sar", "b.sar");
    }

    @Test
    void aFoldMaySplitACharacterAndOtherHeadersMayBeLatin1() throws IOException {
        assertThat(read("Built-By: J\u00fcrgen\nDependencies: caf\u00c3\n \u00a9.sar\n", ISO_8859_1))
                .containsExactly("caf\u00e9.sar");
        assertThat(findings.problems()).isEmpty();
    }

    @Test
    void dependenciesInAnotherEncodingAreAProblem() throws IOException {
        assertThat(read("Dependencies: caf\u00e9.sar\n", ISO_8859_1)).isEmpty();
        assertThat(read("Dependencies: a.sar\n", UTF_16LE)).isEmpty();
        assertThat(findings.problems()).hasSize(2).allMatch(it -> it.startsWith("MANIFEST.MF: this is not UTF-8"));
    }
}
