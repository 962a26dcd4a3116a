package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.mux.MembershipEvent;
import io.trunkline.mux.StackMXBean.FlushInfo;
import io.trunkline.mux.StackMXBean.MembershipInfo;
import io.trunkline.mux.StackMXBean.TransferInfo;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jgroups.Address;

/** A stack's latest events and flush rounds, for operators. It outlives restarts of the stack. */
public final class StackHistory {
    private static final int MOST_EVENTS = 200;
    private static final int MOST_ROUNDS = 50;

    private static final System.Logger LOG = System.getLogger("io.trunkline.mux.membership");

    /** What can happen to this member's place in its group. */
    enum GroupChange {
        MERGED,
        EXCLUDED,
        SUSPENDED,
        CONFIRMED
    }

    /** An event that is no {@link MembershipEvent}, as a notification shows it. */
    public record Notice(String type, String text, String subject) {}

    private record Round(
            Address joiner, long number, long atMillis, long startNanos, Map<String, TransferInfo> transfers) {}

    private final Deque<MembershipInfo> events = new ArrayDeque<>();
    private final Deque<Round> rounds = new ArrayDeque<>();

    private final Map<String, Long> counts = new HashMap<>();
    private final List<Consumer<Notice>> listeners = new CopyOnWriteArrayList<>();
    private final MuxExecutor lane = MuxExecutor.serial();
    private final String stack;

    public StackHistory(String stack) {
        this.stack = stack;
    }

    /** The types of the notifications of membership events and of notices. */
    public static Stream<String> notificationTypes() {
        return Stream.<Enum<?>[]>of(MembershipEvent.Type.values(), GroupChange.values(), StateChange.values())
                .flatMap(Arrays::stream)
                .map(StackHistory::notificationType);
    }

    public static String notificationType(Enum<?> change) {
        return (change instanceof StateChange ? "trunkline.state." : "trunkline.member.") + typeOf(change);
    }

    private static String typeOf(Enum<?> change) {
        return change.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public void addListener(Consumer<Notice> listener) {
        listeners.add(listener);
    }

    public void removeListener(Consumer<Notice> listener) {
        listeners.remove(listener);
    }

    public void add(MembershipEvent event) {
        record(event.type(), event.memberName(), "");
    }

    void add(GroupChange change, Address self, String text) {
        record(change, self.toString(), text);
        boolean warning = change == GroupChange.EXCLUDED || change == GroupChange.SUSPENDED;
        tell(new Notice(notificationType(change), "stack '" + stack + "': " + text, self.toString()), warning);
    }

    public void add(StateChange change, Address self, String service, String text) {
        record(change, self.toString(), "service '" + service + "': " + text);
        tell(
                new Notice(
                        notificationType(change),
                        "service '" + service + "' on stack '" + stack + "': " + text,
                        service),
                change.isWarning);
    }

    private synchronized void record(Enum<?> change, String member, String detail) {
        counts.merge(typeOf(change), 1L, Long::sum);
        events.addFirst(new MembershipInfo(System.currentTimeMillis(), typeOf(change), member, detail));
        if (events.size() > MOST_EVENTS) {
            events.removeLast();
        }
    }

    private void tell(Notice notice, boolean warning) {
        List<Consumer<Notice>> told = List.copyOf(listeners);
        lane.execute(() -> {
            LOG.log(warning ? Level.WARNING : Level.INFO, notice::text);
            told.forEach(listener -> listener.accept(notice));
        });
    }

    /** Lets the log and the listeners have what has happened so far, since the process may be about to end. */
    public void awaitTold() {
        lane.awaitIdle(1_000);
    }

    /** How many events of this type, such as {@code merged}, there have been. */
    public synchronized long count(String type) {
        return counts.getOrDefault(type, 0L);
    }

    /** A request is repeated until every member has answered it. */
    synchronized void requested(Address joiner, long number, List<String> services) {
        if (rounds.stream().anyMatch(it -> it.number() == number && it.joiner().equals(joiner))) {
            return;
        }
        Map<String, TransferInfo> transfers = new TreeMap<>();
        services.forEach(id -> transfers.put(id, new TransferInfo(id, "", 0, 0, "")));
        rounds.addFirst(new Round(joiner, number, System.currentTimeMillis(), System.nanoTime(), transfers));
        if (rounds.size() > MOST_ROUNDS) {
            rounds.removeLast();
        }
    }

    public void transferred(Address joiner, String service, Address provider, long bytes) {
        ended(joiner, service, provider.toString(), bytes, "");
    }

    public void failed(Address joiner, String service, String problem) {
        ended(joiner, service, "", 0, problem);
    }

    private synchronized void ended(Address joiner, String service, String provider, long bytes, String problem) {
        for (Round round : rounds) {
            if (round.joiner().equals(joiner) && round.transfers().containsKey(service)) {
                long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - round.startNanos());
                round.transfers().put(service, new TransferInfo(service, provider, bytes, millis, problem));
                return;
            }
        }
    }

    /** The newest first. */
    public synchronized List<MembershipInfo> events() {
        return List.copyOf(events);
    }

    /** The newest first. */
    public synchronized List<FlushInfo> flushes() {
        return rounds.stream().map(StackHistory::describe).toList();
    }

    private static FlushInfo describe(Round round) {
        List<TransferInfo> transfers = List.copyOf(round.transfers().values());
        long millis = transfers.stream().mapToLong(TransferInfo::millis).max().orElse(0);
        return new FlushInfo(round.atMillis(), round.joiner().toString(), round.number(), millis, transfers);
    }
}
