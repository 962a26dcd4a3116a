package io.trunkline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code trunkline demo} shows its five scenes and leaves nothing behind. */
@Tag("slow")
class DemoIT {
    @Test
    void demoShowsItsFiveScenesAndLeavesNothingBehind(@TempDir Path parent) throws Exception {
        Path temp = Files.createDirectory(parent.resolve("a space"));
        ProcessBuilder demo = Trunkline.builder("demo").directory(temp.toFile());
        demo.environment().put("JAVA_OPTS", "-Djava.io.tmpdir=.");

        String output = Trunkline.run(demo).assertSucceeded();

        assertThat(output)
                .contains("B reads 'hello'", "Flush rounds: 1.", "answered by [A, B, C]", "answered by [A, C]")
                .containsPattern("having sent (\\S+)\\. A has \\1, B \\1 and C \\1\\.");

        assertThat(output).contains("which makes 100.", "A has 0 left, B 0 and C 0.", "is killed");
        assertThat(Pattern.compile("with token (\\d+)")
                        .matcher(output)
                        .results()
                        .map(match -> Long.valueOf(match.group(1))))
                .hasSize(3)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(temp).isEmptyDirectory();
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(temp.toString()));
    }
}
