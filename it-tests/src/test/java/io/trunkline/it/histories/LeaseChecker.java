package io.trunkline.it.histories;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks that no two holders of a lock or a singleton share a token or trust it at the same time, and that its token only rises. */
final class LeaseChecker {
    /** One grant of a lease, with the first and the last time at which its holder found {@code isHeld()} true. */
    record Hold(String lease, String holder, long token, long firstNanos, long lastNanos) {
        /** It may have run out before its holder could look. */
        static Hold untrusted(String lease, String holder, long token) {
            return new Hold(lease, holder, token, Long.MAX_VALUE, Long.MIN_VALUE);
        }

        Hold trustedAt(long nanos) {
            return new Hold(lease, holder, token, Math.min(firstNanos, nanos), Math.max(lastNanos, nanos));
        }

        boolean wasTrusted() {
            return firstNanos <= lastNanos;
        }
    }

    private LeaseChecker() {}

    static List<String> check(Collection<Hold> holds) {
        List<String> violations = new ArrayList<>();
        for (List<Hold> ofOne : holds.stream().collect(groupingBy(Hold::lease)).values()) {
            Map<Long, Hold> byToken = new HashMap<>();
            for (Hold hold : ofOne) {
                Hold other = byToken.put(hold.token(), hold);
                if (other != null) {
                    violations.add("two holders have one token: %s and %s".formatted(other, hold));
                }
            }
            List<Hold> trusted = ofOne.stream()
                    .filter(Hold::wasTrusted)
                    .sorted(Comparator.comparingLong(Hold::firstNanos))
                    .toList();
            for (int i = 1; i < trusted.size(); i++) {
                Hold before = trusted.get(i - 1);
                Hold after = trusted.get(i);
                if (after.firstNanos() <= before.lastNanos()) {
                    violations.add("two holds overlap: %s and %s".formatted(before, after));
                }
                if (after.token() < before.token()) {
                    violations.add("the token falls: %s and then %s".formatted(before, after));
                }
            }
        }
        return violations;
    }
}
