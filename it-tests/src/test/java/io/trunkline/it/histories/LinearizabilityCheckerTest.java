package io.trunkline.it.histories;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.histories.Call.Outcome;
import io.trunkline.it.histories.Register.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinearizabilityCheckerTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            overlapping calls in either order | counter | 1 9 add 1 3; 2 8 add 2 2; 10 11 get 3
            a read on each side of a write    | counter | 1 9 set 5 null; 2 3 get 0; 4 5 get 5
            an unknown call never applied     | counter | 1 2 add 1 unknown; 3 4 get 0
            an unknown call applied late      | counter | 1 2 add 1 unknown; 3 4 get 0; 5 6 set 7 null; 7 8 get 8
            unknown calls out of their order  | counter | 1 2 add 1 unknown; 3 4 set 7 unknown; 5 6 get 8
            a refused call never applied      | counter | 1 2 add 1 refused; 3 4 get 0
            one of two swaps wins             | counter | 1 4 cas 0 1 false; 2 3 cas 0 2 true; 5 6 get 2
            a put, a swap and a removal       | map     | 1 2 put a null; 3 4 cas a b true; 5 6 put null b; 7 8 cas null c true
            """)
    void passes(String name, String kind, String history) {
        assertThat(LinearizabilityChecker.check(Calls.of(kind, history.split("; "))))
                .isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a stale read                      | counter | 1 2 add 1 1; 3 4 get 0
            a read that goes back             | counter | 1 9 set 5 null; 2 3 get 5; 4 5 get 0
            a read from the future            | counter | 1 2 get 1; 3 4 add 1 1
            a lost update                     | counter | 1 4 add 1 1; 2 3 add 1 1
            a call applied twice              | counter | 1 2 add 1 1; 3 4 get 2
            a refused call applied            | counter | 1 2 add 1 refused; 3 4 get 1
            an unknown call applied twice     | counter | 1 2 add 1 unknown; 3 4 get 1; 5 6 get 2
            an unknown call undone            | counter | 1 2 add 1 unknown; 3 4 get 1; 5 6 get 0
            an unknown call before its start  | counter | 1 2 get 1; 3 4 add 1 unknown
            two swaps win                     | counter | 1 4 cas 0 1 true; 2 3 cas 0 2 true
            a swap fails without cause        | counter | 1 2 cas 0 1 false
            a wrong previous value            | map     | 1 2 put a null; 3 4 put b null
            a removed value returns           | map     | 1 2 put a null; 3 4 put null a; 5 6 get a
            a value that nobody wrote         | map     | 1 2 put a unknown; 3 4 get b
            """)
    void finds(String name, String kind, String history) {
        assertThat(LinearizabilityChecker.check(Calls.of(kind, history.split("; "))))
                .singleElement()
                .asString()
                .contains("is not linearizable");
    }

    @Test
    void eachKeyHasItsOwnValue() {
        List<Call> calls = new ArrayList<>(Calls.of("map/a", "1 2 put x null"));
        calls.addAll(Calls.of("map/b", "3 4 get null"));
        calls.addAll(Calls.of("map/c", "3 4 get x"));

        assertThat(LinearizabilityChecker.check(calls))
                .singleElement()
                .asString()
                .startsWith("map/c");
    }

    @Test
    void agreesWithTryingEveryOrder() {
        var random = new Random(1);
        int linearizable = 0;
        for (int i = 0; i < 3_000; i++) {
            List<Call> calls = Calls.of(
                    "counter",
                    random.ints(5, 0, 12)
                            .mapToObj(start -> anyCall(start, random))
                            .toArray(String[]::new));
            boolean expected = hasOrder("0", calls);
            linearizable += expected ? 1 : 0;
            assertThat(LinearizabilityChecker.check(calls).isEmpty())
                    .as("%s", calls)
                    .isEqualTo(expected);
        }
        assertThat(linearizable).isBetween(300, 2_700);
    }

    @Test
    void findsOneStaleReadInALongHistoryWithUnknownCalls() {
        List<String> calls = new ArrayList<>();
        for (int i = 1; i <= 4; i++) {
            calls.add("0 1 add %d unknown".formatted(i * 1_000_000));
        }
        for (int i = 1; i <= 1_000; i++) {
            calls.add("%d %d add 1 %d".formatted(i * 10, i * 10 + 35, i));
        }
        assertThat(LinearizabilityChecker.check(Calls.of("counter", calls.toArray(String[]::new))))
                .isEmpty();

        calls.add("9000 9001 get 895");
        assertThat(LinearizabilityChecker.check(Calls.of("counter", calls.toArray(String[]::new))))
                .singleElement()
                .asString()
                .contains("is not linearizable", "result=895");
    }

    private static String anyCall(int start, Random random) {
        String call =
                switch (random.nextInt(4)) {
                    case 0 -> "get " + random.nextInt(3);
                    case 1 -> "set " + random.nextInt(3) + " null";
                    case 2 -> "add 1 " + random.nextInt(1, 4);
                    default -> "cas %d %d %b".formatted(random.nextInt(3), random.nextInt(3), random.nextBoolean());
                };
        String answer =
                List.of("unknown", "unknown", "refused", "$0", "$0", "$0").get(random.nextInt(6));
        return start + " " + (start + random.nextInt(8)) + " " + call.replaceFirst("\\w+$", answer);
    }

    private static boolean hasOrder(String value, List<Call> left) {
        List<Call> due = left.stream().filter(Call::isAccepted).toList();
        for (Call call : left) {
            Effect effect = Register.apply(value, call);
            List<Call> rest = new ArrayList<>(left);
            rest.remove(call);
            if ((call.outcome() == Outcome.UNKNOWN || effect.result().equals(call.result()))
                    && due.stream().noneMatch(other -> other.endNanos() < call.startNanos())
                    && hasOrder(effect.value(), rest)) {
                return true;
            }
        }
        return due.isEmpty();
    }
}
