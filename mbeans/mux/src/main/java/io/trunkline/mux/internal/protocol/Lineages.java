package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Claim;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Names a service's state with a {@link Claim}, and decides which host begins when none has a state to give. */
final class Lineages {
    private final String service;
    private final Local local;
    private final Roster roster;
    private final Replica replica;
    private final Endpoint endpoint;

    /** The lineage that this node handed over when it last left. */
    private @Nullable Claim former;

    private long patientUntilTick;
    private boolean hadReadyHost;

    Lineages(String service, Local local, Roster roster, Replica replica, Endpoint endpoint) {
        this.service = service;
        this.local = local;
        this.roster = roster;
        this.replica = replica;
        this.endpoint = endpoint;
    }

    /** The latest state is on another node, which is likely to be starting too. */
    void handedOver(@Nullable Claim lineage) {
        former = lineage;
        patientUntilTick = replica.missing.isEmpty() ? 0 : local.ticks + Limits.CONNECT_TICKS;
    }

    /** Returns whether any host is ready. */
    boolean follow(List<Host> hosts) {
        boolean anyReady = hosts.stream().anyMatch(host -> host.hosting().ready());
        hadReadyHost |= anyReady;
        return anyReady;
    }

    /** Gives this side of a merge a claim of its own, the same on all its hosts that have delivered the same. */
    void merged(Merge merge, long brokenStreams) {
        Claim before = replica.claim();
        if (before == null || !replica.isReady()) {
            return;
        }
        List<Address> peers = roster.hosts(service).stream()
                .filter(host -> before.sameLineage(host.hosting().readyClaim()))
                .map(Host::member)
                .toList();
        long tag = Local.mix(Local.mix(merge.digest() + brokenStreams, before.tag()), before.lowest(), before.hosts());
        replica.rename(
                before.branch(before.hosts() == 0 ? 0 : peers.size(), merge.excluded(), Collections.min(peers), tag));
    }

    /** The state is now worse than that of any host that missed nothing. */
    void demote() {
        Claim claim = replica.claim();
        if (claim != null) {
            replica.rename(claim.branch(0, false, local.self, local.nextSerial()));
        }
    }

    /** The hosts that can provide state: those that track it first, then by claim, then the oldest. */
    List<Host> providers() {
        return roster.hosts(service).stream()
                .filter(host -> host.hosting().readyClaim() != null && roster.isCurrent(host.member()))
                .sorted(Comparator.comparing((Host host) -> !host.hosting().tracked())
                        .thenComparing(host -> requireNonNull(host.hosting().claim())))
                .toList();
    }

    /** A service that fetches no state has a lineage of its own, which others may fetch on demand. */
    void connected() {
        if (replica.isReady() && replica.claim() == null) {
            replica.rename(newLineage());
        }
    }

    /** With no ready host, the one with the best state to fall back on goes first, else the oldest. */
    void beginIfFirst(List<Host> hosts) {
        Comparator<Host> byFallback = Comparator.comparing((Host host) ->
                        !host.hosting().tracked() || host.hosting().claim() == null)
                .thenComparing(host -> host.hosting().claim(), Comparator.nullsLast(Comparator.naturalOrder()));
        if (!Collections.min(hosts, byFallback).member().equals(local.self) || local.ticks < patientUntilTick) {
            return;
        }
        if (!replica.missing.isEmpty() && (former != null || replica.claim() == null)) {
            endpoint.alarm((former == null && hadReadyHost ? "STATE LOST, unless its hosts return: " : "")
                    + "the latest state is with " + replica.missing.names() + "; the service goes on "
                    + (replica.claim() == null ? "empty" : "with an older one")
                    + ", and its updates are replayed into that state when they meet");
        } else if (replica.claim() == null && hadReadyHost) {
            endpoint.alarm(
                    "STATE LOST: the last host with state left before this one had fetched it; the service begins empty");
        }
        resume();
    }

    /** No ready host's state can replace the one here. Those that track state will now get its updates. */
    void resumeBeside(List<Host> hosts) {
        List<Address> unaware = hosts.stream()
                .filter(host -> !host.hosting().tracked())
                .map(Host::member)
                .toList();
        if (!unaware.isEmpty()) {
            endpoint.alarm("the service goes on with its own state, which " + unaware + " will not get unless they call"
                    + " getState(); call that on every host, or register for state");
        }
        resume();
    }

    /** Goes on with the state there is. */
    void resume() {
        Claim claim = replica.claim();
        replica.release(claim != null ? claim : newLineage());
    }

    /** The service has the latest state, or the wait for it is over. */
    void settled() {
        former = null;
        patientUntilTick = 0;
    }

    /** Younger than every lineage that this host knows of, whatever the clocks say. */
    private Claim newLineage() {
        long bornMillis = Math.max(local.nowMillis, former == null ? 0 : former.bornMillis() + 1);
        for (Host host : roster.hosts(service)) {
            Claim theirs = host.hosting().claim();
            if (theirs != null) {
                bornMillis = Math.max(bornMillis, theirs.bornMillis() + 1);
            }
        }
        return new Claim(bornMillis, local.self, 1, false, local.self, local.nextSerial());
    }
}
