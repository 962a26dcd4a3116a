package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Lab;
import io.trunkline.it.harness.Trunkline;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the {@code sh} blocks of a page in one bash, in an empty directory and a network namespace of its own.
 *
 * <pre>{@code
 * try (var shell = new GuideShell("docs/guide/queues.md", temp)) {
 *     shell.skip("mvn package");             // the first remaining block that has this text
 *     shell.runThrough("queue create");      // all blocks up to the one that has this text
 *     shell.write("Worker.java", shell.block("java", "class Worker"));
 *     shell.sh("java -cp $TEST_CLASSPATH Worker.java");
 *     shell.runRest();
 * }
 * }</pre>
 *
 * <ul>
 *   <li>{@code trunkline} and {@code java} are on the path. Variables, jobs and the directory last from block to block.
 *   <li>A command that begins {@code trunkline run} becomes a background job, with or without {@code &}, and the next
 *       command waits for "Trunkline ready". Closing kills every job.
 *   <li>A block fails at the first command that fails, by the rules of {@code set -e -o pipefail}.
 *   <li>A {@code text} block that follows with only blank lines between holds lines that the output must come to
 *       contain. {@code ...} stands for any text, and a run of spaces for any such run.
 *   <li>The test's own JVM is outside the namespace, so it reaches the nodes only through {@link #sh}.
 * </ul>
 */
public final class GuideShell implements AutoCloseable {
    private static final Pattern FENCE = Pattern.compile("(?ms)^( *)```(\\w*)\n(.*?)^\\1```$(?=(\\s*```text\n)?)");
    private static final Pattern NODE =
            Pattern.compile("(?m)^((?:\\w+=(?:\"[^\"]*\"|\\S*) +)*trunkline run\\b(?:\\\\\n|.)*?) *&?(?: +#.*)?$");
    private static final String PRELUDE = """
            set -o pipefail
            trap 'kill -9 $(jobs -p)' EXIT
            export HOME=$PWD PATH=$JAVA_HOME/bin:$PATH LANG=C.UTF-8 TEST_CLASSPATH='%s'
            await_node() {
                until grep -qs 'Trunkline ready' /proc/$!/fd/1; do kill -0 $! || return; sleep 0.05; done
            }
            """;

    /** Unlike {@code set -e}, the trap ends only the block and not the shell. */
    private static final String STEP = """
            failure=1
            trap 'trap - ERR; return' ERR
            %s
            failure=$?
            trap - ERR
            """;

    private record Block(String language, String text, boolean hasOutput) {}

    private record Step(String script, String expected) {}

    private final List<Block> blocks;
    private final Deque<Step> remaining = new ArrayDeque<>();
    private final Lab lab;
    private final Path directory;
    private final Path records;
    private final Writer input;
    private int scripts;

    /** Skips the test, with the reason, where no namespace can be made. The page is relative to the checkout. */
    public GuideShell(String page, Path temp) throws Exception {
        blocks = read(page);
        for (int i = 0; i < blocks.size(); i++) {
            Block block = blocks.get(i);
            if (block.language().equals("sh")) {
                remaining.add(new Step(
                        block.text(), block.hasOutput() ? blocks.get(i + 1).text() : ""));
            }
        }
        records = Files.createDirectories(temp.resolve("records"));
        lab = new Lab(temp);
        Lab.Machine machine = lab.add("guide", "192.0.2.1");
        directory = machine.directory();
        input = lab.launch(machine, "exec bash >../records/shell 2>&1").outputWriter(UTF_8);
        Files.delete(directory.resolve("output"));
        input.write(PRELUDE.formatted(
                Stream.of(System.getProperty("java.class.path").split(":"))
                        .map(entry -> Path.of(entry).toAbsolutePath().toString())
                        .collect(Collectors.joining(":"))));
    }

    private static List<Block> read(String page) throws IOException {
        return FENCE.matcher(Files.readString(Trunkline.CHECKOUT.resolve(page)))
                .results()
                .map(fence -> new Block(
                        fence.group(2), fence.group(3).indent(-fence.group(1).length()), fence.group(4) != null))
                .toList();
    }

    /** Returns a page's blocks of one language, for a test that needs no shell. */
    public static List<String> blocks(String page, String language) throws IOException {
        return read(page).stream()
                .filter(block -> block.language().equals(language))
                .map(Block::text)
                .toList();
    }

    /** Returns the first block of this language that has the text. */
    public String block(String language, String text) {
        return blocks.stream()
                .filter(block ->
                        block.language().equals(language) && block.text().contains(text))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no %s block has '%s'".formatted(language, text)))
                .text();
    }

    /** The directory in which the shell starts, which is also its {@code $HOME}. */
    public Path directory() {
        return directory;
    }

    public void write(String file, String content) throws IOException {
        Files.createDirectories(directory.resolve(file).getParent());
        Files.writeString(directory.resolve(file), content);
    }

    /** Runs every block that has not been run or skipped. */
    public void runRest() throws IOException {
        while (!remaining.isEmpty()) {
            check(remaining.remove(), true);
        }
    }

    /** Runs the remaining blocks up to and including the first that has the text, and returns that one's output. */
    public String runThrough(String text) throws IOException {
        Step last = find(text);
        while (!remaining.element().equals(last)) {
            check(remaining.remove(), true);
        }
        return run(text);
    }

    /** Runs only the first remaining block that has the text, and returns its output. */
    public String run(String text) throws IOException {
        return check(take(text), true);
    }

    /** Like {@link #run}, for a block that shows a refusal. */
    public String runFailing(String text) throws IOException {
        return check(take(text), false);
    }

    public void skip(String text) {
        take(text);
    }

    /** Runs the test's own commands as if they were a block. Inside {@code eventually()} it waits for a condition. */
    public String sh(String script) throws IOException {
        return check(new Step(script, ""), true);
    }

    /** Returns all that the commands and the nodes have printed so far. */
    public String output() throws IOException {
        return printed("");
    }

    private Step find(String text) {
        return remaining.stream()
                .filter(step -> step.script().contains(text))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no remaining sh block has '" + text + "'"));
    }

    private Step take(String text) {
        Step step = find(text);
        remaining.remove(step);
        return step;
    }

    private String check(Step step, boolean succeeds) throws IOException {
        String id = "%04d".formatted(++scripts);
        Path base = records.resolve(id);
        String script = NODE.matcher(step.script())
                .replaceAll(node -> ">'%s-%d.out' 2>&1 $1 & await_node".formatted(base, node.start()));
        Files.writeString(Path.of(base + ".sh"), STEP.formatted(script));
        input.write(". '%1$s.sh' </dev/null >>'%1$s.out' 2>&1; echo $failure >'%1$s.status'\n".formatted(base));
        input.flush();
        Path status = Path.of(base + ".status");
        eventually().untilAsserted(() -> assertThat(status)
                .as("the end of%n%s%nwhich printed%n%s", step.script(), printed(id))
                .isNotEmptyFile());
        assertThat(Files.readString(status).strip().equals("0"))
                .as("the success of%n%s%nwhich printed%n%s", step.script(), printed(id))
                .isEqualTo(succeeds);
        for (String line : step.expected().lines().toList()) {
            String pattern = Stream.of(line.strip().replaceAll(" +", " ").split(" ?\\.\\.\\. ?"))
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*"));
            eventually().untilAsserted(() -> assertThat(printed(id).replaceAll("[ \t]+", " "))
                    .as("the output of%n%s", step.script())
                    .containsPattern(pattern));
        }
        return printed(id);
    }

    private String printed(String id) throws IOException {
        var text = new StringBuilder();
        try (var files = Files.list(records)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                if (name.startsWith(id) && name.endsWith(".out")) {
                    text.append(new String(Files.readAllBytes(file), UTF_8));
                }
            }
        }
        return text.toString();
    }

    @Override
    public void close() {
        lab.close();
    }
}
