package io.trunkline.raft.internal.election;

import static java.util.Objects.requireNonNull;

import io.trunkline.raft.internal.fitness.Fitness;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.rpc.PeerChannel;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.spi.RatisSettings;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/** Asks each other voter for its {@link VoterReport} four times a second. Any thread may call, and nothing blocks. */
public final class VoterPolls {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private record Heard(VoterReport report, long askedAtNanos) {}

    private static final class Poll {
        @Nullable
        PeerChannel channel;

        @Nullable
        Future<VoterReport> answer;

        @Nullable
        Heard last;

        long askedAtNanos;
        boolean failing;
        boolean returned;

        Poll(long nowNanos) {
            askedAtNanos = nowNanos - PERIOD_NANOS;
        }

        void hangUp() {
            if (channel != null) {
                channel.close();
                channel = null;
            }
        }
    }

    private final Map<String, Poll> polls = new HashMap<>();

    /** A node that does not vote gives no ids. */
    public synchronized void tick(String group, List<String> others, long nowNanos) {
        for (String gone : List.copyOf(polls.keySet())) {
            if (!others.contains(gone)) {
                Optional.ofNullable(polls.remove(gone)).ifPresent(Poll::hangUp);
            }
        }
        for (String id : others) {
            Poll poll = polls.computeIfAbsent(id, unused -> new Poll(nowNanos));
            if (poll.answer != null && poll.answer.isDone()) {
                take(id, poll, poll.answer);
                poll.answer = null;
            }
            if (poll.answer == null && nowNanos - poll.askedAtNanos >= PERIOD_NANOS) {
                poll.askedAtNanos = nowNanos;
                poll.channel = poll.channel == null ? new PeerChannel(group, id) : poll.channel;
                poll.answer = poll.channel.ask(VoterCalls.REPORT, VoterCalls.EMPTY, RatisSettings.patience());
            }
        }
    }

    private static void take(String id, Poll poll, Future<VoterReport> answer) {
        try {
            VoterReport report = answer.get();
            // An empty node may have taken the voter's address.
            poll.returned |= poll.failing && report.id().equals(id);
            poll.failing = !report.id().equals(id);
            poll.last = poll.failing ? poll.last : new Heard(report, poll.askedAtNanos);
        } catch (ExecutionException | InterruptedException e) {
            poll.failing = true;
        }
        if (poll.failing) {
            // A new channel looks the address up again, and does not back off.
            poll.hangUp();
        }
    }

    /** The voters that have answered after failing to, since the last call. */
    public synchronized List<String> takeReturned() {
        List<String> returned = polls.keySet().stream()
                .filter(id -> requireNonNull(polls.get(id)).returned)
                .toList();
        polls.values().forEach(it -> it.returned = false);
        return returned;
    }

    /** Of the voters that answered the last call. */
    public synchronized List<VoterReport> reports() {
        return polls.values().stream()
                .flatMap(it -> Optional.ofNullable(it.failing ? null : it.last).stream())
                .map(Heard::report)
                .toList();
    }

    /** One that does not answer is sick, and one that has not been asked yet is fit. */
    public synchronized Fitness fitnessOf(String id) {
        Poll poll = polls.get(id);
        if (poll != null && poll.failing) {
            return Fitness.SICK;
        }
        return poll == null || poll.last == null
                ? Fitness.FIT
                : poll.last.report().fitness();
    }

    /** The latest end among these voters' logs, if each has answered a call that was made since then. */
    synchronized Optional<TermIndex> furthestLog(List<String> ids, long sinceNanos) {
        List<TermIndex> ends = ids.stream()
                .flatMap(id -> Optional.ofNullable(polls.get(id)).map(it -> it.last).stream())
                .filter(it -> it.askedAtNanos() - sinceNanos > 0)
                .map(it -> it.report().lastEntry())
                .toList();
        return ends.size() < ids.size()
                ? Optional.empty()
                : ends.stream().max(Comparator.naturalOrder()).or(() -> Optional.of(AppliedPosition.NONE.termIndex()));
    }

    public synchronized void close() {
        polls.values().forEach(Poll::hangUp);
        polls.clear();
    }
}
