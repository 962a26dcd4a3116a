package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.Fixtures.config;
import static io.trunkline.mux.internal.config.Fixtures.stacks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import org.jgroups.JChannel;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.pbcast.GMS;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ActiveConfigurationTest {
    private static final String PLAIN = config("", "<MERGE3/>");

    @TempDir
    Path folder;

    private Path file;
    private ActiveConfiguration configuration;

    @BeforeEach
    void load() throws IOException {
        file = folder.resolve("s.xml");
        save("a", PLAIN, "b", PLAIN);
        configuration = new ActiveConfiguration(file.toString(), Fixtures.LOADER);
    }

    @AfterEach
    void stop() {
        configuration.stopWatching();
    }

    private void save(String... namesAndConfigs) throws IOException {
        Files.writeString(file, stacks(namesAndConfigs));
    }

    @Test
    void theResultIsADiff() throws IOException {
        assertThat(configuration.reload()).isEqualTo("No changes");
        save("a", config("linger='3' diag.passcode='hunter2'", "<FD_ALL3/>"), "c", PLAIN);

        assertThat(configuration.reload()).isEqualTo("""
                stack 'a' changed
                  MERGE3 removed
                  FD_ALL3 added
                  TCP.linger: (default) -> 3
                  TCP.diag.passcode: (default) -> ***
                stack 'c' added
                stack 'b' removed""");
        assertThatThrownBy(() -> configuration.newChannel("b", 0)).hasMessageEndingWith("its stacks are a, c");
    }

    @Test
    void onlyAChangedStackInUseIsPending() throws Exception {
        String changed = config("linger='3'", "<MERGE3/>");
        try (JChannel channel = configuration.newChannel("a", 0)) {
            save("a", changed, "b", changed);
            assertThat(configuration.reload()).endsWith("Pending restart: a; call restartStack");

            save("a", PLAIN);
            configuration.reload();
            assertThat(configuration.pendingRestart()).isEmpty();

            save("b", PLAIN);
            assertThat(configuration.reload()).contains("stack 'a' removed; it runs until");
            assertThat(configuration.pendingRestart()).containsExactly("a");
            assertThat(channel.isClosed()).isFalse();
        }
        assertThat(configuration.pendingRestart()).isEmpty();
    }

    @Test
    void liveAttributesAreSetAndResetWithoutARestart() throws Exception {
        try (JChannel channel = configuration.newChannel("a", 0)) {
            GMS gms = channel.getProtocolStack().findProtocol(GMS.class);
            MERGE3 merge = channel.getProtocolStack().findProtocol(MERGE3.class);
            ThreadPoolExecutor pool = (ThreadPoolExecutor)
                    channel.getProtocolStack().getTransport().getThreadPool().getThreadPool();
            save(
                    "a",
                    config(
                                    "thread_pool.min_threads='300' thread_pool.max_threads='400'",
                                    "<MERGE3 min_interval='20s' max_interval='30s'/>")
                            .replace(
                                    "<pbcast.GMS",
                                    "<pbcast.GMS join_timeout='7s' max_join_attempts='3' print_local_addr='false'"));

            assertThat(configuration.reload()).contains("pbcast.GMS.join_timeout: (default) -> 7000 (applied live)");
            assertThat(configuration.pendingRestart()).isEmpty();
            assertThat(List.of(gms.getJoinTimeout(), merge.getMaxInterval(), merge.getCheckInterval()))
                    .containsExactly(7_000L, 30_000L, 48_000L);
            assertThat(List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize()))
                    .containsExactly(300, 400);

            save("a", config("linger='3'", "<MERGE3/>"));
            configuration.reload();
            assertThat(configuration.pendingRestart()).containsExactly("a");
            assertThat(List.of(gms.getJoinTimeout(), merge.getMaxInterval(), merge.getCheckInterval()))
                    .containsExactly(2_000L, 10_000L, 16_000L);
            assertThat(List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize()))
                    .containsExactly(0, 200);
        }
    }

    @Test
    void aBadFileChangesNothing() throws IOException {
        StackFile before = configuration.file();
        Path other = Files.writeString(folder.resolve("other.xml"), stacks("c", PLAIN, "d", config("wrong='1'", "")));

        assertThatThrownBy(() -> configuration.switchTo(other.toString())).hasMessageContaining("'wrong'");
        assertThat(configuration.file()).isSameAs(before);
        assertThat(configuration.problem()).contains("'wrong'");
        assertThat(configuration.reload()).isEqualTo("No changes");
    }

    @Test
    void anUnusableStackLeavesTheOthersInForceUntilItIsMended() throws Exception {
        save("a", PLAIN, "secure", config("", "<SASL/>"));

        for (ActiveConfiguration active :
                List.of(configuration, new ActiveConfiguration(file.toString(), Fixtures.LOADER))) {
            assertThat(active.reload()).contains("stack 'secure' is unusable:", "SASL is refused");
            assertThat(active.problem()).contains("stack 'secure' is unusable:", "s.xml:13: SASL");
            active.newChannel("a", 0).close();
            assertThatThrownBy(() -> active.newChannel("secure", 0)).hasMessage(active.problem());
        }

        save("a", PLAIN, "secure", PLAIN);
        assertThat(configuration.reload()).isEqualTo("stack 'secure' added");
        assertThat(configuration.problem()).isEmpty();
    }

    @Test
    void anEditThatWouldMakeAWorkingStackUnusableChangesNothing() throws IOException {
        save("a", PLAIN, "b", config("", "<SASL/>"), "c", PLAIN);

        assertThatThrownBy(configuration::reload).hasMessageContaining("SASL is refused");
        assertThat(configuration.file().stacks()).containsOnlyKeys("a", "b");
    }

    @Test
    void aMistakeThatWasThereFromTheStartHoldsUpNoOtherEdit() throws IOException {
        String misspelt = config("wrong='1'", "");
        save("a", PLAIN, "b", misspelt);
        configuration = new ActiveConfiguration(file.toString(), Fixtures.LOADER);
        save("a", PLAIN, "b", misspelt, "c", PLAIN);

        assertThat(configuration.reload()).startsWith("stack 'c' added\nstack 'b' is unusable:");
    }

    @Test
    void aTranslationIsReportedOnlyWhenItIsNew() throws IOException {
        save("a", config("", "<MERGE2/>"), "b", PLAIN);
        assertThat(configuration.reload()).endsWith("MERGE2 replaced by MERGE3");

        save("a", config("", "\n<MERGE2/>"), "b", config("", "<MERGE2/>"));
        assertThat(configuration.reload()).isEqualTo("No changes");
    }

    @Test
    void aSavedFileIsReadOnceItIsWhole() throws IOException {
        configuration.startWatching(() -> {});
        String whole = stacks("a", PLAIN, "b", PLAIN, "c", PLAIN);

        Files.writeString(file, whole.substring(0, whole.indexOf("</stack>") + "</stack>".length()));
        await().until(() -> configuration.problem().contains("not well-formed"));
        Files.delete(file);
        await().until(() -> configuration.problem().contains("no such file"));
        assertThat(configuration.file().stacks()).containsOnlyKeys("a", "b");

        Files.writeString(file, whole);
        await().until(() -> configuration.file().stacks().containsKey("c")
                && configuration.problem().isEmpty());
        assertThat(configuration.reload()).isEqualTo("Already applied when the file was saved:\nstack 'c' added");
        assertThat(configuration.reload()).isEqualTo("No changes");
    }

    @Test
    void theWatcherFollowsANewLocationAndItsIncludesAndEndsOnStop() throws IOException {
        List<Thread> others = List.copyOf(Thread.getAllStackTraces().keySet());
        configuration.startWatching(() -> {});
        Path part = Files.writeString(folder.resolve("part.xml"), "<MERGE3/>");
        configuration.switchTo(Files.writeString(folder.resolve("c.xml"), config("", "<include file='part.xml'/>"))
                .toString());

        Files.writeString(part, "<FD_ALL3/>");
        await().until(() -> configuration.definition("c").protocolNames().contains("FD_ALL3"));

        configuration.stopWatching();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(
                        thread -> !others.contains(thread) && thread.getName().contains("watcher"));
    }
}
