package io.trunkline.router.internal.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.address.EntityType;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouterConfFileTest {
    @TempDir
    Path folder;

    private static EntityDefinition address(String prefix) {
        return EntityDefinition.of(EntityType.ADDRESS, Map.of("name", prefix, "prefix", prefix));
    }

    private Path saved(String mark, Charset charset) throws Exception {
        Path file = folder.resolve("router.conf");
        new RouterConfFile(file).write(address("caf\u00e9"), false, 0, Stream::empty);
        return Files.writeString(file, mark + Files.readString(file), charset);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileThatAnEditorHasSavedTakesFurtherChanges(String charset) throws Exception {
        var file = new RouterConfFile(saved("\uFEFF", Charset.forName(charset)));
        List<EntityDefinition> before = file.read().orElseThrow();
        file.write(address("tea"), false, before.size(), before::stream);

        assertThat(file.read().orElseThrow()).map(EntityDefinition::name).containsExactly("caf\u00e9", "tea");
    }

    @Test
    void latin1IsRefusedAtItsLine() throws Exception {
        assertThatThrownBy(new RouterConfFile(saved("", ISO_8859_1))::read)
                .hasMessageContaining("router.conf:2: this is not UTF-8 text; save it as UTF-8");
    }
}
