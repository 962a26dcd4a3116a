package io.trunkline.it.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A program that was compiled against the release still compiles and links. */
class ReleasedApiTest {
    @Test
    void everySignatureOfTheReleaseIsStillThere() throws IOException {
        List<String> released;
        try (InputStream in = getClass().getResourceAsStream("/api/released.txt")) {
            released = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        Set<String> current = ApiSignatures.ofProduct();

        assertThat(released).isNotEmpty();
        assertThat(released.stream().filter(line -> !current.contains(line)))
                .as("what the release had; restore it, or put the upgrade step in CHANGELOG.md and delete the line")
                .isEmpty();
    }

    public interface SampleListener {
        long heard(List<String> words) throws IOException;

        default void idle() {}
    }

    @Test
    void theListHasTypesExceptionsAndWhatAnImplementerMustWrite() {
        assertThat(ApiSignatures.of(List.of(SampleListener.class)))
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .containsExactlyInAnyOrder(
                        "is an interface",
                        "needs only [heard]",
                        "long heard(List<String>) throws java.io.IOException",
                        "void idle()");
    }
}
