package io.trunkline.it.histories;

import io.trunkline.it.histories.Call.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Checks an ordered service. All hosts have one sequence, with each accepted message once, no refused one, and each sender's in order.
 * A read after a barrier has all that any host had applied before.
 */
final class SequenceChecker {
    /** A host has applied a message. The position counts from 1, and the hash covers all messages up to this one. */
    record Applied(String process, long nanos, long position, String message, long hash) {}

    private final List<String> violations = new ArrayList<>();

    /** The first host to have applied each position. */
    private final NavigableMap<Long, Applied> sequence = new TreeMap<>();

    private final Map<String, Long> positions = new HashMap<>();

    private SequenceChecker() {}

    static List<String> check(List<Call> calls, List<Applied> applied) {
        var checker = new SequenceChecker();
        applied.forEach(checker::compareWithOtherHosts);
        checker.checkOrder(calls.stream().filter(call -> !call.isRead()).toList());
        for (Call call : calls) {
            if (!call.isRead()) {
                checker.checkOutcome(call);
            } else if (call.isAccepted()) {
                checker.checkRead(call);
            }
        }
        return checker.violations;
    }

    private void compareWithOtherHosts(Applied one) {
        Applied other = sequence.getOrDefault(one.position(), one);
        if (!one.message().equals(other.message()) || one.hash() != other.hash()) {
            violations.add("the hosts diverge: %s and %s".formatted(other, one));
        }
        sequence.put(one.position(), one.nanos() < other.nanos() ? one : other);
    }

    private void checkOrder(List<Call> sends) {
        Map<String, Call> sendsByMessage = new HashMap<>();
        sends.forEach(send -> sendsByMessage.put(send.argument(0), send));
        Map<String, Call> latestBySender = new HashMap<>();
        for (Applied applied : sequence.values()) {
            if (applied.position() > 1 && !sequence.containsKey(applied.position() - 1)) {
                violations.add("there is a gap before " + applied);
            }
            Call send = sendsByMessage.get(applied.message());
            if (send == null) {
                violations.add("nobody sent " + applied);
            } else if (positions.putIfAbsent(applied.message(), applied.position()) != null) {
                violations.add("a message is applied twice: " + applied);
            } else {
                Call before = latestBySender.put(send.process(), send);
                if (before != null && before.startNanos() > send.startNanos()) {
                    violations.add("%s has overtaken %s".formatted(before, send));
                }
            }
        }
    }

    private void checkOutcome(Call send) {
        Long position = positions.get(send.argument(0));
        if (send.outcome() == Outcome.REFUSED && position != null) {
            violations.add("a refused message is applied at %d: %s".formatted(position, send));
        } else if (send.isAccepted() && position == null) {
            violations.add("an accepted message is lost: " + send);
        } else if (send.isAccepted() && !send.result().equals(position.toString())) {
            violations.add("the message at %d got another's result: %s".formatted(position, send));
        }
    }

    private void checkRead(Call read) {
        Applied missed = sequence.get(Long.parseLong(read.result()) + 1);
        if (missed != null && missed.nanos() < read.startNanos()) {
            violations.add("a read is stale: %s lacks %s".formatted(read, missed));
        }
    }
}
