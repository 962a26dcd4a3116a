package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Claim;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Whether a service has valid state here, which history that state has, and so where its batches go. */
final class Replica {
    private final StreamId own;
    private final Local local;
    private final Roster roster;
    private final Endpoint endpoint;

    /** Whether the service must have the same state as the other hosts, and so refetches when its claim loses. */
    private boolean tracksState;

    private boolean mergesItself;
    private boolean ready;
    private @Nullable Claim claim;
    private Cut cut = Cut.EMPTY;

    /** Whether the application's state and the held batches still amount to the history that the claim names. */
    private boolean intact;

    private boolean installing;

    Replica(StreamId own, boolean tracksState, Local local, Roster roster, Endpoint endpoint) {
        this.own = own;
        this.local = local;
        this.roster = roster;
        this.endpoint = endpoint;
        this.tracksState = tracksState;
        if (tracksState) {
            endpoint.stateWanted();
            publish();
        } else {
            release();
        }
    }

    private void publish() {
        roster.host(new Hosting(own.service(), own.incarnation(), ready, claim));
    }

    boolean isReady() {
        return ready;
    }

    @Nullable
    Claim readyClaim() {
        return ready ? claim : null;
    }

    /** The history that received batches go into, if that is decided. */
    @Nullable
    Claim appliedClaim() {
        return ready || (installing && intact) ? claim : null;
    }

    void mergeItself(boolean enabled) {
        mergesItself = enabled;
    }

    void trackState() {
        tracksState = true;
    }

    void accept(Delivery delivery) {
        if (ready) {
            endpoint.deliver(delivery, cut.covers(delivery.stream(), delivery.batch()));
        } else {
            endpoint.hold(delivery);
        }
    }

    /** Until then the installed state is ahead of the streams, whose positions do not describe it. */
    boolean caughtUpWithCut(Receivers receivers) {
        return cut.numbers().keySet().stream()
                .allMatch(id -> roster.isOver(id)
                        || receivers.live().stream()
                                .anyMatch(it -> it.id.equals(id) && it.position >= cut.through(id)));
    }

    /** The sender will not supply the batches through {@code number}. */
    void skipped(Inbound stream, long number) {
        if (stream.admitted() && ready) {
            endpoint.alarm("messages from " + stream.id.sender() + " were missed while this member was unresponsive");
        }
        if (stream.id.isMulticast() && number > cut.through(stream.id)) {
            missedBatches();
        }
    }

    void streamEnded(Tail tail) {
        StreamId id = tail.stream.id;
        Claim mine = appliedClaim();
        if (mine == null || cut.coversAll(id)) {
            intact &= ready || cut.coversAll(id) || !tail.behind(report -> true);
            return;
        }
        if (tail.stream.admitted() && tail.behind(report -> true)) {
            endpoint.alarm("the last messages from " + id.sender() + " were missed, and no survivor has them any more");
        }
        boolean aheadOfAll = cut.through(id) > (tail.stream.admitted() ? tail.stream.position : 0);
        if (aheadOfAll || tail.behind(report -> mine.equals(report.claim()))) {
            missedBatches();
        }
    }

    /** The state is now worse than that of any host that missed nothing. */
    void missedBatches() {
        intact = false;
        if (ready && claim != null) {
            claim = ownBranch(claim, 0);
            publish();
        }
    }

    private Claim ownBranch(Claim of, int hosts) {
        return of.branch(hosts, false, local.self, local.nextSerial());
    }

    /** Gives this side of a merge a claim of its own, the same on all its hosts that have delivered the same. */
    void merged(Merge merge, long brokenStreams) {
        cut = cut.onlyFrom(merge.side());
        Claim before = readyClaim();
        if (before == null) {
            return;
        }
        List<Address> peers = roster.hosts(own.service()).stream()
                .filter(host -> before.sameLineage(host.hosting().readyClaim()))
                .map(Host::member)
                .toList();
        long tag = Local.mix(Local.mix(merge.digest() + brokenStreams, before.tag()), before.lowest(), before.hosts());
        claim = before.branch(before.hosts() == 0 ? 0 : peers.size(), merge.excluded(), Collections.min(peers), tag);
        publish();
    }

    /** The hosts that can provide state, best claim first, then oldest first. */
    List<Host> providers() {
        return roster.hosts(own.service()).stream()
                .filter(host -> host.hosting().readyClaim() != null && roster.isCurrent(host.member()))
                .sorted(Comparator.comparing(
                        host -> requireNonNull(host.hosting().claim())))
                .toList();
    }

    /** Returns whether the service has lost to a better claim, and must fetch state. */
    boolean outranked() {
        Claim mine = readyClaim();
        if (mine == null || !tracksState || !roster.allCurrent()) {
            return false;
        }
        Claim best = providers().stream()
                .findFirst()
                .map(host -> host.hosting().claim())
                .orElse(mine);
        if (best.compareTo(mine) >= 0) {
            return false;
        }
        if (mergesItself && mine.hosts() > 0) {
            claim = best;
            publish();
            return false;
        }
        return true;
    }

    /** A service that fetches no state has a lineage of its own, which others may fetch on demand. */
    void connected() {
        if (ready && claim == null) {
            claim = newLineage();
            publish();
        }
    }

    /** With no ready host, the one with the best state to fall back on goes first, else the oldest. */
    void beginIfFirst(boolean hadReadyHost) {
        List<Host> hosts = roster.hosts(own.service());
        if (hosts.stream().anyMatch(host -> host.hosting().ready())) {
            return;
        }
        Comparator<Host> byFallback =
                Comparator.comparing(host -> host.hosting().claim(), Comparator.nullsLast(Comparator.naturalOrder()));
        if (!Collections.min(hosts, byFallback).member().equals(local.self)) {
            return;
        }
        if (claim != null) {
            endpoint.alarm(
                    "no host is left to fetch state from; the service goes on with the state it had, which may lack updates");
            claim = ownBranch(claim, 1);
        } else {
            if (hadReadyHost) {
                endpoint.alarm(
                        "STATE LOST: the last host with state left before this one had fetched it; the service begins empty");
            }
            claim = newLineage();
        }
        release();
    }

    /** Younger than every lineage in sight, whatever the clocks say. */
    private Claim newLineage() {
        long bornMillis = local.nowMillis;
        for (Host host : roster.hosts(own.service())) {
            Claim theirs = host.hosting().claim();
            if (theirs != null) {
                bornMillis = Math.max(bornMillis, theirs.bornMillis() + 1);
            }
        }
        return new Claim(bornMillis, local.self, 1, false, local.self, local.nextSerial());
    }

    void awaitState() {
        ready = false;
        intact = true;
        endpoint.stateWanted();
        publish();
    }

    void dropHeld() {
        intact = false;
        endpoint.dropHeld();
    }

    void beginInstall(Frame.Offer offer) {
        installing = true;
        intact = true;
        claim = offer.claim();
        cut = Cut.of(offer.cut());
    }

    /** If batches were dropped or missed meanwhile, the service needs another snapshot. */
    void installed() {
        installing = false;
        tracksState = true;
        if (intact) {
            release();
        } else {
            publish();
        }
    }

    void installFailed() {
        installing = false;
        intact = false;
        claim = null;
        cut = Cut.EMPTY;
        publish();
    }

    /** Goes on with the state there is, after a fetch that was only a wish. */
    void resume() {
        if (!intact || claim == null) {
            claim = ownBranch(claim != null ? claim : newLineage(), 0);
        }
        release();
    }

    private void release() {
        ready = true;
        endpoint.release(cut);
        publish();
    }
}
