package io.trunkline.kernel.internal.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChangeTrackerTest {
    private final ChangeTracker tracker = new ChangeTracker();

    private static Fingerprint version(long number) {
        return new Fingerprint(List.of("v" + number));
    }

    private Set<String> poll(long nowMillis, Map<String, Fingerprint> present) {
        Map<String, Fingerprint> due = tracker.due(present, nowMillis, false);
        due.forEach(tracker::applied);
        return due.keySet();
    }

    @Test
    void aGrowingFileIsLeftAloneUntilItIsQuietAndThenReadOnce() {
        for (long now = 0; now <= 10_000; now += 200) {
            assertThat(poll(now, Map.of("a", version(now)))).isEmpty();
        }
        assertThat(poll(10_400, Map.of("a", version(10_000)))).containsExactly("a");
        assertThat(poll(20_000, Map.of("a", version(10_000)))).isEmpty();
    }

    @Test
    void filesCopiedOneAfterAnotherComeUpTogether() {
        poll(0, Map.of("a", version(1)));
        Map<String, Fingerprint> both = Map.of("a", version(1), "b", version(1));
        assertThat(poll(400, both)).isEmpty();
        assertThat(poll(800, both)).containsExactly("a", "b");
    }

    @Test
    void aLongCopyDelaysAnotherFileByASecondAtMost() {
        poll(0, Map.of("a", version(1), "big", version(0)));
        assertThat(poll(800, Map.of("a", version(1), "big", version(1)))).isEmpty();
        assertThat(poll(1000, Map.of("a", version(1), "big", version(2)))).containsExactly("a");
    }

    @Test
    void anEditorThatDeletesAndRewritesCausesNoUndeployment() {
        tracker.applied("a", version(1));
        assertThat(poll(0, Map.of())).isEmpty();
        assertThat(poll(200, Map.of("a", version(2)))).isEmpty();
        assertThat(tracker.due(Map.of("a", version(2)), 600, false)).containsExactly(Map.entry("a", version(2)));
    }
}
