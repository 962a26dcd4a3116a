package io.trunkline.it.histories;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.histories.LeaseChecker.Hold;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeaseCheckerTest {
    private static final Hold FIRST = new Hold("lock", "a", 5, 10, 20);

    @Test
    void passesHoldsInTurnAndOtherLeasesMeanwhile() {
        assertThat(LeaseChecker.check(List.of(
                        new Hold("lock", "b", 9, 21, 21),
                        FIRST,
                        Hold.untrusted("lock", "c", 7),
                        new Hold("other", "d", 5, 1, 30))))
                .isEmpty();
    }

    @Test
    void findsTwoHoldersWithOneToken() {
        assertFinds("one token", new Hold("lock", "b", 5, 30, 40));
        assertFinds("one token", Hold.untrusted("lock", "b", 5));
    }

    @Test
    void findsATokenThatFalls() {
        assertFinds("falls", new Hold("lock", "b", 4, 30, 40));
    }

    @Test
    void findsHoldsThatOverlap() {
        assertFinds("overlap", new Hold("lock", "b", 6, 19, 40));
        assertFinds("overlap", Hold.untrusted("lock", "b", 6).trustedAt(15));
    }

    private static void assertFinds(String violation, Hold second) {
        assertThat(LeaseChecker.check(List.of(second, FIRST)))
                .singleElement()
                .asString()
                .contains(violation);
    }
}
