package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.depends;
import static io.trunkline.kernel.TestNode.probe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.kernel.spi.DeploymentException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Input past each documented limit is refused, and leaves nothing on disk. */
class LimitsTest {
    private static final int SIZE_BEFORE_NAME = 22;

    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void boot() throws IOException {
        node.boot();
    }

    /** Rewrites the unpacked size that the zip's directory gives for an entry. */
    private static byte[] claiming(byte[] zip, String entry, int size) {
        int name = new String(zip, StandardCharsets.ISO_8859_1).lastIndexOf(entry);
        return ByteBuffer.wrap(zip)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(name - SIZE_BEFORE_NAME, size)
                .array();
    }

    private void assertRefused(String file, byte[] content, String problem) {
        assertThatThrownBy(() -> node.kernel.deploy(file, content))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(file)
                .hasMessageContaining(problem);
        assertThat(node.directory).isEmptyDirectory();
        assertThat(node.home.resolve("work")).isEmptyDirectory();
    }

    @Test
    void entriesThatTogetherUnpackToOverAGibibyte() throws Exception {
        byte[] zip =
                new Sar().descriptor().text("first", "x").text("second", "x").bytes();

        assertRefused("a.sar", claiming(claiming(zip, "first", 600 << 20), "second", 600 << 20), "limit of 1 GiB");
    }

    @Test
    void anEntryThatUnpacksToMoreThanItClaims() throws Exception {
        byte[] zip = new Sar().descriptor().entry("zeros", new byte[1 << 20]).bytes();

        assertRefused("a.sar", claiming(zip, "zeros", 10), "entry 'zeros' is damaged");
    }

    @Test
    void tooManyEntries() throws Exception {
        Sar archive = new Sar().descriptor();
        IntStream.range(0, 100_000).forEach(i -> archive.text("f" + i, ""));

        assertRefused("a.sar", archive.bytes(), "limit of 100000 entries");
    }

    @Test
    void fewEntriesThatImplyTooManyFolders() throws Exception {
        Sar archive = new Sar().descriptor();
        IntStream.range(0, 2_000).forEach(i -> archive.text(i + "/d".repeat(60), ""));

        assertRefused("a.sar", archive.bytes(), "limit of 100000 entries");
    }

    @Test
    void anEntryThatLiesTooDeep() throws Exception {
        assertRefused(
                "a.sar", new Sar().descriptor().text("d/".repeat(100) + "f", "").bytes(), "limit of 100 folders");
    }

    @Test
    void anExplodedArchiveOfOverAGibibyte() throws Exception {
        Path folder = node.home.resolve("a.sar");
        new Sar().descriptor().explode(folder);
        try (RandomAccessFile sparse =
                new RandomAccessFile(folder.resolve("big").toFile(), "rw")) {
            sparse.setLength(1L << 30);
        }

        assertThat(DescriptorCheck.check(folder).problems())
                .singleElement()
                .asString()
                .contains("limit of 1 GiB");
    }

    @Test
    void runawayEntities() {
        StringBuilder text = new StringBuilder("<!DOCTYPE server [<!ENTITY e0 ' '>");
        for (int level = 1; level <= 10; level++) {
            text.append("<!ENTITY e%d '%s'>".formatted(level, ("&e" + (level - 1) + ";").repeat(10)));
        }
        text.append("]><server>&e10;</server>");

        assertRefused("a-service.xml", text.toString().getBytes(StandardCharsets.UTF_8), "entit");
    }

    @Test
    void aDescriptorOfOverFourMebibytes() {
        assertRefused(
                "a-service.xml",
                TestNode.server(" ".repeat(4 << 20)).getBytes(StandardCharsets.UTF_8),
                "limit of 4 MiB");
    }

    @Test
    void aCheckStopsAfterTwoHundredProblems() throws IOException {
        Path file = Files.writeString(node.home.resolve("a-service.xml"), TestNode.server("<wrong/>\n".repeat(300)));

        assertThat(DescriptorCheck.check(file).problems())
                .hasSize(201)
                .last()
                .asString()
                .endsWith("stopped after 200 problems");
    }

    @Test
    void aChainOfFiveHundredMBeansPassesButOneMoreIsRefused() throws Exception {
        assertRefused(
                "a-service.xml", TestNode.server(chain(501)).getBytes(StandardCharsets.UTF_8), "more than 500 MBeans");

        Path file = Files.writeString(node.home.resolve("a-service.xml"), TestNode.server(chain(500)));
        assertThat(DescriptorCheck.check(file).problems()).isEmpty();
    }

    private static String[] chain(int length) {
        return IntStream.range(0, length)
                .mapToObj(i -> probe("" + i, i + 1 < length ? depends("t:n=" + (i + 1)) : ""))
                .toArray(String[]::new);
    }
}
