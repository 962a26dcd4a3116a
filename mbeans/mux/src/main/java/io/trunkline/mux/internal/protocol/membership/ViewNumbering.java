package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.MuxFrame.ViewReport;
import io.trunkline.mux.internal.wire.NumberedView;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jspecify.annotations.Nullable;

/**
 * The agreement on the ids of one service's views. Every host reports the list of hosts that it has derived, and the id
 * that it has. When all report the same list, the first host numbers it above every reported number, and the others
 * adopt that id from any host that has it. If a host is silent or has another list, those that do agree take turns to go
 * ahead without it. Reports are repeated until all hosts have the same id.
 */
public final class ViewNumbering {
    /** How long each host in turn waits for the others before it numbers a view without them. */
    private static final int TURN_TICKS = 2 * MuxLimits.SILENT_TICKS;

    private static final long NOT_WAITING = -1;

    private final StreamId own;
    private final MemberContext local;
    private final Map<Address, ViewReport> reports = new LinkedHashMap<>();
    private List<StreamId> hosts = List.of();
    private ViewReport mine;
    private long waitingSinceTick = NOT_WAITING;

    /** All ids will be above {@code floor}. */
    ViewNumbering(StreamId own, MemberContext local, long floor) {
        this.own = own;
        this.local = local;
        var none = new NumberedView(new ViewId(local.self, floor), 0, List.of());
        mine = new ViewReport(own, 0, false, 0, true, List.of(), none);
    }

    static long digest(List<StreamId> hosts) {
        long digest = 1;
        for (StreamId host : hosts) {
            digest = MemberContext.mix(digest, host.sender(), host.incarnation());
        }
        return digest;
    }

    public long lastNumber() {
        return number(mine);
    }

    private static long number(ViewReport report) {
        return report.latest().id().getId();
    }

    /** Whether a view is due that {@link #agree} will number when it is this host's turn. */
    public boolean waiting() {
        return waitingSinceTick != NOT_WAITING;
    }

    public void retain(Set<Address> stayed) {
        reports.keySet().retainAll(stayed);
    }

    public void receive(Address member, ViewReport report) {
        reports.merge(member, report, (known, next) -> next.serial() > known.serial() ? next : known);
        if (report.wantsAnswer()) {
            local.send(member, mine);
        }
    }

    public void tick() {
        if (local.repeatDue() && !isSettled()) {
            ask();
        }
    }

    public void ask() {
        local.sendToOthers(
                new ViewReport(own, mine.serial(), true, mine.hosts(), mine.due(), mine.interim(), mine.latest()));
    }

    private boolean isSettled() {
        return ofOtherHosts()
                        .filter(it -> it.latest().id().equals(mine.latest().id()))
                        .count()
                == otherHosts();
    }

    /**
     * Returns the id of a view that the caller must publish now, or null if there is none yet.
     *
     * @param due whether the caller needs a new view, even if the other hosts do not
     * @param interim digests of the views that the caller must publish first, or name as subgroups
     * @param atOnce whether to wait for no one
     */
    @Nullable
    NumberedView agree(List<StreamId> derived, boolean due, List<Long> interim, boolean atOnce) {
        hosts = derived;
        long digest = digest(derived);
        boolean changed = digest != mine.hosts() || due != mine.due() || !interim.equals(mine.interim());
        if (changed) {
            mine = new ViewReport(own, local.nextSerial(), false, digest, due, interim, mine.latest());
            waitingSinceTick = NOT_WAITING;
        }
        NumberedView next = ofOtherHosts()
                .map(ViewReport::latest)
                .filter(it -> suits(it, mine))
                .reduce((one, other) -> one.id().compareTo(other.id()) > 0 ? one : other)
                .orElseGet(() -> numberIfDue(atOnce));
        if (next != null) {
            mine = new ViewReport(own, local.nextSerial(), false, digest, false, List.of(), next);
            waitingSinceTick = NOT_WAITING;
            // A spectator repeats its report for as long as it needs a view, and does not say when it closes.
            reports.values().removeIf(it -> it.hosts() == digest && !derived.contains(it.stream()));
        }
        if (changed || next != null) {
            local.sendToOthers(mine);
        }
        return next;
    }

    private @Nullable NumberedView numberIfDue(boolean atOnce) {
        if (!mine.due() && (!hosts.contains(own) || agreeing().allMatch(this::isServed))) {
            waitingSinceTick = NOT_WAITING;
            return null;
        }
        if (!waiting()) {
            waitingSinceTick = local.ticks;
        }
        if (!atOnce && !isOwnTurn()) {
            return null;
        }
        List<Long> interim = Stream.concat(Stream.of(mine), agreeing())
                .flatMap(it -> it.interim().stream())
                .distinct()
                .toList();
        long highest =
                reports.values().stream().mapToLong(ViewNumbering::number).reduce(lastNumber(), Math::max);
        return new NumberedView(new ViewId(local.self, highest + interim.size() + 1), mine.hosts(), interim);
    }

    private boolean isOwnTurn() {
        List<StreamId> agreed =
                agreeing().map(ViewReport::stream).filter(hosts::contains).toList();
        long ahead = hosts.stream()
                .takeWhile(host -> !host.equals(own))
                .filter(agreed::contains)
                .count();
        return (ahead == 0 && agreed.size() == otherHosts())
                || local.ticks > waitingSinceTick + (ahead + 1) * TURN_TICKS;
    }

    /** Whether the reporter has this host's latest view, or can adopt it. */
    private boolean isServed(ViewReport report) {
        return (!report.due() && report.latest().id().equals(mine.latest().id())) || suits(mine.latest(), report);
    }

    private static boolean suits(NumberedView view, ViewReport report) {
        return view.hosts() == report.hosts()
                && view.id().getId() > number(report)
                && report.interim().stream().allMatch(it -> view.numberOf(it) > number(report));
    }

    /** The reports, also of spectators, that name the same hosts as this one's. */
    private Stream<ViewReport> agreeing() {
        return reports.values().stream().filter(it -> it.hosts() == mine.hosts());
    }

    private Stream<ViewReport> ofOtherHosts() {
        return reports.values().stream().filter(it -> hosts.contains(it.stream()));
    }

    private int otherHosts() {
        return hosts.size() - (hosts.contains(own) ? 1 : 0);
    }
}
