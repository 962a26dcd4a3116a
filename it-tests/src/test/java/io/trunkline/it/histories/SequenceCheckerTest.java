package io.trunkline.it.histories;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.histories.SequenceChecker.Applied;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What was applied is written as {@code HOST TIME POSITION MESSAGE HASH}. */
class SequenceCheckerTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            two hosts agree           | 1 5 send a 1; 2 6 send b 2                 | A 3 1 a 7; A 4 2 b 8; B 9 1 a 7; B 9 2 b 8
            a host from a snapshot    | 1 5 send a 1; 2 6 send b 2                 | A 3 1 a 7; A 4 2 b 8; B 9 2 b 8
            unknown and refused       | 1 2 send a unknown; 3 4 send b unknown; 5 6 send c refused | A 9 1 b 7
            a read during a send      | 1 5 send a 1; 2 6 get 0; 7 8 get 1         | A 3 1 a 7
            """)
    void passes(String name, String calls, String applied) {
        assertThat(check(calls, applied)).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            another message    | diverge          | 1 5 send a 1; 2 6 send b unknown | A 3 1 a 7; B 4 1 b 7
            a wrong snapshot   | diverge          | 1 5 send a 1; 2 6 send b 2       | A 3 1 a 7; A 4 2 b 8; B 9 2 b 9
            a gap              | gap              | 1 5 send a 1; 2 6 send b 3       | A 3 1 a 7; A 4 3 b 8
            an invention       | nobody sent      | 1 5 send a 1                     | A 3 1 a 7; A 4 2 x 8
            a duplicate        | twice            | 1 5 send a 1                     | A 3 1 a 7; A 4 2 a 8
            a sender reordered | overtaken        | 1 5 send a 2; 2 6 send b 1       | A 3 1 b 7; A 4 2 a 8
            a refusal applied  | refused message  | 1 2 send a refused               | A 3 1 a 7
            a loss             | is lost          | 1 5 send a 1; 2 6 send b 2       | A 3 1 a 7
            swapped results    | got another      | 1 5 send a 2; 2 6 send b unknown | A 3 1 a 7; A 4 2 b 8
            a stale read       | stale            | 1 9 send a 1; 4 5 get 0          | A 8 1 a 7; B 3 1 a 7
            """)
    void finds(String name, String violation, String calls, String applied) {
        assertThat(check(calls, applied)).singleElement().asString().contains(violation);
    }

    private static List<String> check(String calls, String applied) {
        return SequenceChecker.check(
                Calls.of("sequence", calls.split("; ")),
                Stream.of(applied.split("; "))
                        .map(line -> line.split(" "))
                        .map(words -> new Applied(
                                words[0],
                                Long.parseLong(words[1]),
                                Long.parseLong(words[2]),
                                words[3],
                                Long.parseLong(words[4])))
                        .toList());
    }
}
