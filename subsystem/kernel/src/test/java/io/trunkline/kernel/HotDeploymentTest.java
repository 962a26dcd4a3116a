package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.KERNEL;
import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.content.FileTrees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HotDeploymentTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @ParameterizedTest
    @ValueSource(strings = {"descriptor", "archive", "exploded"})
    void addingReplacingAndRemovingAFileTakeEffect(String form) throws Exception {
        node.boot();
        Path file = node.directory.resolve(form.equals("descriptor") ? "a-service.xml" : "a.sar");
        for (String label : List.of("one", "two")) {
            switch (form) {
                case "descriptor" -> node.write("a-service.xml", probe(label));
                case "archive" ->
                    Files.write(file, new Sar().descriptor(probe(label)).bytes());
                default -> new Sar().descriptor(probe(label)).explode(file);
            }
            eventually(() -> assertThat(Probe.events()).contains("start " + label));
        }
        FileTrees.delete(file);
        eventually(() -> assertThat(node.kernel.deployments()).isEmpty());
        assertThat(Probe.events())
                .containsExactly(
                        "create one",
                        "start one",
                        "stop one",
                        "destroy one",
                        "create two",
                        "start two",
                        "stop two",
                        "destroy two");
    }

    @Test
    void aHalfCopiedArchiveIsWaitedForEvenIfItEndsInAWholeJar() throws Exception {
        byte[] jar = new Sar().descriptor(probe("inner")).bytes();
        byte[] whole =
                new Sar().entry("lib/inner.jar", jar).descriptor(probe("a")).bytes();
        int afterJar =
                new String(whole, StandardCharsets.ISO_8859_1).indexOf(new String(jar, StandardCharsets.ISO_8859_1))
                        + jar.length;
        assertThat(afterJar).isGreaterThan(jar.length);
        Path file = Files.write(node.directory.resolve("a.sar"), Arrays.copyOf(whole, afterJar));
        node.boot();
        node.assertState("a.sar", WAITING, "waiting for the rest of the file");
        Files.write(file, whole);
        eventually(() -> node.assertState("a.sar", STARTED));
        assertThat(Probe.events()).containsExactly("create a", "start a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a-service.xml", "a.sar"})
    void theOldVersionRunsWhereverTheCopyOfItsReplacementPauses(String name) throws Exception {
        Path file = Files.write(node.directory.resolve(name), content(name, "old"));
        node.boot();
        byte[] whole = content(name, "new");

        for (int length = 0; length < whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            node.invoke(KERNEL, "scan");
            node.assertState(name, STARTED, "waiting for the rest of the file");
        }
        Files.write(file, whole);

        eventually(() -> assertThat(Probe.events())
                .containsExactly("create old", "start old", "stop old", "destroy old", "create new", "start new"));
    }

    private static byte[] content(String name, String label) throws IOException {
        return name.endsWith(".sar")
                ? new Sar().descriptor(probe(label)).bytes()
                : TestNode.server(probe(label)).strip().getBytes(StandardCharsets.UTF_8);
    }

    @Test
    void aHalfCopiedFolderStartsWhenTheRestHasArrived() throws Exception {
        Path folder = Files.createDirectory(node.directory.resolve("a.sar"));
        node.boot();
        node.assertState("a.sar", WAITING, "waiting for the rest");

        byte[] jar = new Sar()
                .classes(Sar.compile("package late; public class Late {}"), "")
                .bytes();
        new Sar()
                .descriptor(mbean("late.Late", "t:n=a"))
                .entry("lib/late.jar", Arrays.copyOf(jar, jar.length / 2))
                .explode(folder);
        node.invoke(KERNEL, "scan");
        node.assertState("a.sar", WAITING, "waiting for the rest", "late.jar");

        Files.write(folder.resolve("lib/late.jar"), jar);
        eventually(() -> node.assertState("a.sar", STARTED));
    }

    @Test
    void aFileThatNeverGetsFinishedFailsInTheEnd() throws Exception {
        Files.writeString(node.directory.resolve("a-service.xml"), "<server>\n<mbean code=");
        node.boot();
        node.assertState("a-service.xml", WAITING);
        eventually(() -> node.assertState("a-service.xml", FAILED, "a-service.xml:2"));
    }

    static Stream<Arguments> badReplacements() {
        return Stream.of(
                Arguments.of("<mbean", "a-service.xml:3"),
                Arguments.of(mbean("no.Such", "t:n=a"), "a-service.xml:2: class no.Such is not found"),
                Arguments.of(probe("a", attribute("Lable", "x")), "did you mean 'Label'?"),
                Arguments.of(probe("a", attribute("FailIn", "${no.such.property}")), "no.such.property"),
                Arguments.of(probe("b"), "t:n=b is already deployed by b-service.xml"));
    }

    @ParameterizedTest
    @MethodSource("badReplacements")
    void aBadReplacementLeavesTheOldVersionRunning(String replacement, String problem) throws Exception {
        node.write("a-service.xml", probe("a"));
        node.write("b-service.xml", probe("b"));
        node.boot();
        Probe.drain();
        assertThatThrownBy(() -> node.deploy("a-service.xml", replacement))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(problem);
        assertThat(node.directory.resolve("a-service.xml")).hasContent(TestNode.server(probe("a")));
        assertThat(node.status("a-service.xml").problem()).isEmpty();

        node.write("a-service.xml", replacement);
        node.invoke(KERNEL, "scan");
        node.assertState("a-service.xml", STARTED, "the previous version stays", problem);
        assertThat(Probe.drain()).isEmpty();

        node.deploy("a-service.xml", probe("fixed"));
        assertThat(node.status("a-service.xml").problem()).isEmpty();
        assertThat(node.has("t:n=fixed")).isTrue();
    }

    @Test
    void aCopyThatClashesStartsOnceTheOriginalHasGone() throws Exception {
        node.write("a-service.xml", probe("a"));
        node.write("b-service.xml", probe("a"));
        node.boot();
        node.assertState("b-service.xml", FAILED, "already deployed by a-service.xml");
        node.kernel.undeploy("a-service.xml");
        node.assertState("b-service.xml", STARTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../a-service.xml", "sub/a.sar", "..\\a.sar", "a.txt", ".a.sar", "", ".."})
    void commandsReachNothingButDeploymentsInTheDirectory(String name) throws Exception {
        Path outside = Files.writeString(node.home.resolve("a-service.xml"), "kept");
        node.boot();
        assertThatThrownBy(() -> node.deploy(name)).hasMessageContaining("plain file name");
        assertThatThrownBy(() -> node.invoke(KERNEL, "undeploy", name))
                .hasRootCauseExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("there are: none");
        assertThat(outside).hasContent("kept");
        assertThat(node.directory).isEmptyDirectory();
    }

    @Test
    void aFileNameStaysTextInItsObjectName() throws Exception {
        node.boot();
        node.deploy("a,b=c %s-service.xml", probe("a"));
        assertThat(node.get(TestNode.deployment("\"a,b=c %s-service.xml\""), "State"))
                .isEqualTo("STARTED");
    }

    @Test
    void losingTheDirectoryUndeploysNothing() throws Exception {
        node.write("a-service.xml", probe("a"));
        node.boot();
        Path away = Files.move(node.directory, node.home.resolve("away"));
        assertThatThrownBy(() -> node.invoke(KERNEL, "scan")).hasMessageContaining("no such file");
        Files.move(away, node.directory);
        node.invoke(KERNEL, "scan");
        assertThat(Probe.events()).containsExactly("create a", "start a");
    }
}
