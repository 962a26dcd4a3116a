package io.trunkline.mux.internal.connectivity;

import io.trunkline.mux.internal.connectivity.ProbeMessage.Reply;
import io.trunkline.mux.internal.connectivity.ProbeMessage.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jspecify.annotations.Nullable;

/**
 * One member's decisions. In each round it probes every other member, and only a reply from the same view counts.
 *
 * <ul>
 *   <li>The master excludes a member that it has lost, and one end of each link that two others have lost.
 *   <li>A member takes over if it has lost all older ones, and drops those that have gone on to a view without it.
 *   <li>A merge waits until all its members reach each other, so a lasting fault cannot make the group flap.
 * </ul>
 *
 * <p>Its clock advances by rounds, so its own pause makes no other member look silent. Not thread-safe.
 */
final class ConnectivityMonitor {
    private static final int ROUNDS_PER_TIMEOUT = 10;
    private static final long SHORTEST_ROUND_MILLIS = 20;
    private static final long LONGEST_ROUND_MILLIS = 1_000;

    /** A member is unreachable once it has missed so many requests in a row. */
    private static final int MISSED_ROUNDS = 3;

    /** A member outside the view is forgotten when no proposed merge has named it for this long. */
    private static final long FORGET_MILLIS = 5 * LONGEST_ROUND_MILLIS;

    private static final long LONGEST_RETRY_MILLIS = 15_000;

    /** What the monitor asks of its stack. */
    interface Actions {
        void send(Address member, ProbeMessage message);

        /** Asks for a view without these members, unless the view has changed by then. It is repeated until then. */
        void exclude(ViewId view, List<Address> members);

        void merge(Map<Address, View> views);

        /** Says, once in a view and before {@link #exclude}, that these members have gone on without this one. */
        void excludedBy(ViewId view, List<Address> members);
    }

    /** What is known of the link to one other member. */
    private static final class Link {
        final long sinceMillis;
        long probedMillis;
        /** In the view: when the last request was sent that it answered from the same view. */
        long confirmedMillis;
        /** Outside the view: when a proposed merge last named it. */
        long namedMillis;

        boolean movedOn;

        @Nullable
        Reply reply;

        Link(long nowMillis) {
            sinceMillis = nowMillis;
            confirmedMillis = nowMillis;
        }
    }

    private final Address self;
    private final Actions actions;
    private final Map<Address, Link> outsiders = new LinkedHashMap<>();
    private Map<Address, Link> members = new LinkedHashMap<>();
    private View view;
    private long timeoutMillis;
    private long nowMillis;
    private @Nullable MergeProposal proposal;
    private long proposedMillis;

    ConnectivityMonitor(Address self, View first, long timeoutMillis, Actions actions) {
        this.self = self;
        this.actions = actions;
        this.timeoutMillis = timeoutMillis;
        view = first;
        viewChanged(first);
    }

    static long roundMillis(long timeoutMillis) {
        return Math.max(SHORTEST_ROUND_MILLIS, Math.min(LONGEST_ROUND_MILLIS, timeoutMillis / ROUNDS_PER_TIMEOUT));
    }

    void viewChanged(View next) {
        Map<Address, Link> kept = new LinkedHashMap<>();
        for (Address member : next) {
            Link link = members.get(member);
            if (!member.equals(self)) {
                kept.put(member, link == null || link.movedOn ? new Link(nowMillis) : link);
            }
        }
        members = kept;
        outsiders.keySet().removeIf(next::containsMember);
        view = next;
        proposal = null;
    }

    /** Runs a round. It is due every {@link #roundMillis} of the failure timeout, which may change. */
    void tick(long failureTimeoutMillis) {
        timeoutMillis = failureTimeoutMillis;
        nowMillis += roundMillis(timeoutMillis);
        outsiders.values().removeIf(link -> nowMillis - link.namedMillis > FORGET_MILLIS);
        reviewProposal();
        probeAll();
        excludeLostMembers();
    }

    void mergeProposed(Map<Address, View> views) {
        if (proposal == null) {
            proposedMillis = nowMillis;
        }
        proposal = new MergeProposal(view, views);
        reviewProposal();
        probeAll();
    }

    void receive(Address sender, ProbeMessage message) {
        if (message instanceof Request request) {
            answer(sender, request);
        } else if (message instanceof Reply reply) {
            note(sender, reply);
        }
    }

    /** The members of the view with which this one cannot exchange messages now. */
    List<Address> unreachable() {
        return select(members, link -> isSilentFor(link, missedMillis()));
    }

    /** The members of other views with which a merge has been held back for the failure timeout. */
    List<Address> separated() {
        return select(outsiders, link -> link.namedMillis - link.sinceMillis >= timeoutMillis);
    }

    /** Those of {@link #separated} that do not reply to this member itself. */
    List<Address> separatedAndSilent() {
        return separated().stream().filter(member -> !reaches(member)).toList();
    }

    // Probes

    private void probeAll() {
        List<Address> candidates = proposal == null ? List.of() : proposal.candidates();
        watch(candidates);
        members.forEach((member, link) -> probe(member, link, candidates));
        // JGroups' TCP holds up all sending while it dials, so a silent outsider is tried only now and then.
        long retryMillis = Math.min(timeoutMillis / 2, LONGEST_RETRY_MILLIS);
        outsiders.forEach((member, link) -> {
            if (nowMillis - lastReplyMillis(link) <= missedMillis() || nowMillis - link.probedMillis >= retryMillis) {
                probe(member, link, candidates);
            }
        });
    }

    private void probe(Address member, Link link, List<Address> candidates) {
        link.probedMillis = nowMillis;
        actions.send(member, new Request(nowMillis, view.getViewId(), candidates));
    }

    /** Returns the outsiders among these that were not watched yet. */
    private Map<Address, Link> watch(List<Address> candidates) {
        Map<Address, Link> added = new LinkedHashMap<>();
        for (Address candidate : candidates) {
            if (!view.containsMember(candidate)) {
                Link link = outsiders.get(candidate);
                if (link == null) {
                    link = new Link(nowMillis);
                    outsiders.put(candidate, link);
                    added.put(candidate, link);
                }
                link.namedMillis = nowMillis;
            }
        }
        return added;
    }

    private void answer(Address sender, Request request) {
        watch(request.candidates()).forEach((member, link) -> probe(member, link, List.of()));
        actions.send(
                sender,
                new Reply(
                        request.sentMillis(),
                        view.getViewId(),
                        request.view().equals(view.getViewId()) ? List.of() : view.getMembers(),
                        unreachable(),
                        select(members, link -> isSilentFor(link, timeoutMillis)),
                        request.candidates().stream().filter(this::reaches).toList()));
    }

    private void note(Address sender, Reply reply) {
        Link link = linkTo(sender);
        if (link == null || reply.sentMillis() < lastReplyMillis(link)) {
            return;
        }
        link.reply = reply;
        if (reply.view().equals(view.getViewId())) {
            link.confirmedMillis = reply.sentMillis();
        } else if (members.containsKey(sender) && hasMovedOn(reply)) {
            leave(reply.members());
        }
        reviewProposal();
    }

    /** An older view without this member only means that the sender has yet to install the current one. */
    private boolean hasMovedOn(Reply reply) {
        return reply.view().compareToIDs(view.getViewId()) >= 0
                && !reply.members().isEmpty()
                && !reply.members().contains(self);
    }

    // Exclusion

    private void leave(List<Address> others) {
        if (select(members, link -> link.movedOn).isEmpty()) {
            actions.excludedBy(view.getViewId(), others);
        }
        members.forEach((member, link) -> link.movedOn |= others.contains(member));
        excludeLostMembers();
    }

    private void excludeLostMembers() {
        // Where both ends of a link to the master time out, the master acts first, and so only one new view is made.
        long patienceMillis = self.equals(view.getCoord()) ? timeoutMillis : timeoutMillis + missedMillis();
        List<Address> lost =
                new ArrayList<>(select(members, link -> link.movedOn || isSilentFor(link, patienceMillis)));
        List<Address> older = view.getMembers().subList(0, view.getMembers().indexOf(self));
        if (!lost.containsAll(older)) {
            return;
        }
        Map<Address, Reply> reports = new LinkedHashMap<>();
        members.forEach((member, link) -> {
            if (link.reply != null && !link.movedOn && !isSilentFor(link, missedMillis())) {
                reports.put(member, link.reply);
            }
        });
        lost.addAll(BrokenLinks.membersToExclude(reports));
        if (!lost.isEmpty()) {
            actions.exclude(view.getViewId(), lost);
        }
    }

    /** Counts from the first request that the member missed. */
    private boolean isSilentFor(Link link, long millis) {
        return nowMillis - link.confirmedMillis - roundMillis(timeoutMillis) >= millis;
    }

    // Merges

    private void reviewProposal() {
        MergeProposal open = proposal;
        if (open == null) {
            return;
        }
        open.removeViewsIf(this::isOutdated);
        // A side that is slow to reply gets a few rounds, so that three sides become one in one merge.
        Map<Address, View> views = open.mergeable(this::reaches, nowMillis - proposedMillis > missedMillis());
        if (!views.isEmpty()) {
            actions.merge(views);
        }
        if (!views.isEmpty() || !open.isOpen()) {
            proposal = null;
        }
    }

    private boolean isOutdated(Address reporter, View reported) {
        Link link = linkTo(reporter);
        if (link == null) {
            return false;
        }
        return (link.reply != null && link.reply.view().compareToIDs(reported.getViewId()) > 0)
                || nowMillis - Math.max(lastReplyMillis(link), proposedMillis) > timeoutMillis;
    }

    private boolean reaches(Address from, Address to) {
        if (from.equals(self)) {
            return reaches(to);
        }
        Reply reply = recentReply(from);
        return reply != null && reply.reached().contains(to);
    }

    private boolean reaches(Address member) {
        return member.equals(self) || recentReply(member) != null;
    }

    private @Nullable Reply recentReply(Address member) {
        Link link = linkTo(member);
        return link != null && nowMillis - lastReplyMillis(link) <= missedMillis() ? link.reply : null;
    }

    private static long lastReplyMillis(Link link) {
        return link.reply == null ? link.sinceMillis : link.reply.sentMillis();
    }

    private @Nullable Link linkTo(Address member) {
        return members.containsKey(member) ? members.get(member) : outsiders.get(member);
    }

    private long missedMillis() {
        return MISSED_ROUNDS * roundMillis(timeoutMillis);
    }

    private static List<Address> select(Map<Address, Link> links, Predicate<Link> wanted) {
        return links.entrySet().stream()
                .filter(entry -> wanted.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
