package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class GuideShellIT {
    private static final String PAGE = """
            ```sh
            trunkline run --name one \\
                --no-samples &    # a comment
            node=$!
            ```

            ```text
            Trunkline ready...
            ```

            1. A step in a list:

               ```sh
               cat >note <<END
               a    b c d
               END
               cat note
               ```
               ```text
               a b ... d
               ```

            ```sh
            false | cat
            echo too far
            ```

            ```xml
            <server/>
            ```
            """;

    @Test
    void runsAPageAndStopsItsNode(@TempDir Path temp) throws Exception {
        String page = Files.writeString(temp.resolve("page.md"), PAGE).toString();
        long node;
        try (var shell = new GuideShell(page, temp)) {
            assertThat(shell.runThrough("cat note")).isEqualTo("a    b c d\n");
            assertThatThrownBy(shell::runRest).hasMessageContaining("false | cat");
            assertThatThrownBy(() -> shell.sh("trunkline run --no-such-option")).hasMessageContaining("Unknown option");
            assertThat(shell.output()).doesNotContain("too far");
            assertThat(shell.block("xml", "server")).isEqualTo("<server/>\n");
            node = Long.parseLong(shell.sh("echo $node").strip());
            assertThat(ProcessHandle.of(node)).isPresent();
        }
        eventually().until(() -> ProcessHandle.of(node)
                .flatMap(process -> process.info().command())
                .isEmpty());
    }
}
