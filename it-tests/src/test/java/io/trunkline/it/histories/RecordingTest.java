package io.trunkline.it.histories;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.histories.Call.Outcome;
import io.trunkline.it.recorded.Recorder;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingTest {
    @TempDir
    Path directory;

    private Recording recording;

    @BeforeEach
    void open() {
        recording = new Recording(directory);
    }

    @Test
    void readsEachOutcomeAndTakesACallWithoutAnAnswerAsUnknown() throws IOException {
        try (var recorder = new Recorder(directory, "A")) {
            recorder.call(() -> 1, "counter/0", "add", 1);
            recorder.call(() -> fail(new WriteRefusedException("no leader")), "counter/0", "add", 2);
            recorder.call(() -> fail(new UnknownOutcomeException("no answer")), "counter/0", "add", 4);
            recorder.begin("counter/0", "add", 8);
            recorder.call(() -> 13, "counter/0", "get");
        }
        recording.update();

        assertThat(recording.calls("counter"))
                .extracting(Call::outcome)
                .containsExactly(Outcome.ACCEPTED, Outcome.REFUSED, Outcome.UNKNOWN, Outcome.UNKNOWN, Outcome.ACCEPTED);
        assertThat(recording.violations(0)).isEmpty();
    }

    @Test
    void onlyAWriteThatBeganLaterAndWasAcceptedIsProgress() throws IOException {
        append("A-1", "1 call 1 map/0 put a\n8 accepted 1 null\n9 call 2 map/0 get\n10 accepted 2 a\n");
        append("A-1", "11 call 3 map/0 put b\n12 refused 3\n13 call 4 map/0 put c\n14 accep");
        assertThat(recording.hasProgressed("A", "map", 5)).isFalse();

        append("A-1", "ted 4 a\n");
        assertThat(recording.hasProgressed("A", "map", 5)).isTrue();
        assertThat(recording.hasProgressed("B", "map", 5)).isFalse();
    }

    @Test
    void everyCheckerSeesTheFilesOfAllProcesses() throws IOException {
        append("A-1", """
                1 call 1 counter/0 add 1
                2 accepted 1 1
                1 call 2 map/0 put a
                2 accepted 2 null
                1 call 3 sequence send m
                2 applied 1 m 7
                1 granted lock a 1
                2 trusted lock a 1
                9 trusted lock a 1
                """);
        append("B-1", """
                3 call 1 counter/0 get
                4 accepted 1 0
                3 call 2 map/0 get
                4 accepted 2 null
                3 call 3 stock reserve 1
                4 accepted 3 true
                4 applied 1 m 8
                3 granted lock b 2
                4 trusted lock b 2
                5 complaint trouble
                """);

        assertThat(String.join("\n", recording.violations(0)))
                .contains("counter/0 is not", "map/0 is not", "oversold", "diverge", "overlap", "B-1: trouble");
    }

    private void append(String process, String lines) throws IOException {
        Files.writeString(directory.resolve(process + ".history"), lines.replace(' ', '\t'), CREATE, APPEND);
        recording.update();
    }

    private static Object fail(RuntimeException outcome) {
        throw outcome;
    }
}
