package io.trunkline.mux.internal.protocol.merge;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.membership.ViewMerge;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.wire.StateClaim;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Names a service's state with a {@link StateClaim}, and decides which host begins when none has a state to give. */
public final class StateLineages {
    private final String service;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceReplica replica;
    private final ServiceEndpoint endpoint;

    /** The lineage that this node handed over when it last left. */
    private @Nullable StateClaim former;

    private long patientUntilTick;
    private boolean hadReadyHost;

    public StateLineages(
            String service,
            MemberContext local,
            HostDirectory directory,
            ServiceReplica replica,
            ServiceEndpoint endpoint) {
        this.service = service;
        this.local = local;
        this.directory = directory;
        this.replica = replica;
        this.endpoint = endpoint;
    }

    /** The latest state is on another node, which is likely to be starting too. */
    public void handedOver(@Nullable StateClaim lineage) {
        former = lineage;
        patientUntilTick = replica.missing.isEmpty() ? 0 : local.ticks + MuxLimits.CONNECT_TICKS;
    }

    /** Returns whether any host is ready. */
    public boolean follow(List<ServiceHost> hosts) {
        boolean anyReady = hosts.stream().anyMatch(host -> host.hosting().ready());
        hadReadyHost |= anyReady;
        return anyReady;
    }

    /** Gives this side of a merge a claim of its own, the same on all its hosts that have delivered the same. */
    public void merged(ViewMerge merge, long brokenStreams) {
        StateClaim before = replica.claim();
        if (before == null || !replica.isReady()) {
            return;
        }
        List<Address> peers = directory.hosts(service).stream()
                .filter(host -> before.sameLineage(host.hosting().readyClaim()))
                .map(ServiceHost::member)
                .toList();
        long tag = MemberContext.mix(
                MemberContext.mix(merge.digest() + brokenStreams, before.tag()), before.lowest(), before.hosts());
        replica.rename(
                before.branch(before.hosts() == 0 ? 0 : peers.size(), merge.excluded(), Collections.min(peers), tag));
    }

    /** The state is now worse than that of any host that missed nothing. */
    public void demote() {
        StateClaim claim = replica.claim();
        if (claim != null) {
            replica.rename(claim.branch(0, false, local.self, local.nextSerial()));
        }
    }

    /** The hosts that can provide state: those that track it first, then by claim, then the oldest. */
    public List<ServiceHost> providers() {
        return directory.hosts(service).stream()
                .filter(host -> host.hosting().readyClaim() != null && directory.isCurrent(host.member()))
                .sorted(Comparator.comparing(
                                (ServiceHost host) -> !host.hosting().tracked())
                        .thenComparing(host -> requireNonNull(host.hosting().claim())))
                .toList();
    }

    /** A service that fetches no state has a lineage of its own, which others may fetch on demand. */
    public void connected() {
        if (replica.isReady() && replica.claim() == null) {
            replica.rename(newLineage());
        }
    }

    /** With no ready host, the one with the best state to fall back on goes first, else the oldest. */
    public void beginIfFirst(List<ServiceHost> hosts) {
        Comparator<ServiceHost> byFallback = Comparator.comparing((ServiceHost host) ->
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
    public void resumeBeside(List<ServiceHost> hosts) {
        List<Address> unaware = hosts.stream()
                .filter(host -> !host.hosting().tracked())
                .map(ServiceHost::member)
                .toList();
        if (!unaware.isEmpty()) {
            endpoint.alarm("the service goes on with its own state, which " + unaware + " will not get unless they call"
                    + " getState(); call that on every host, or register for state");
        }
        resume();
    }

    /** Goes on with the state there is. */
    public void resume() {
        StateClaim claim = replica.claim();
        replica.release(claim != null ? claim : newLineage());
    }

    /** The service has the latest state, or the wait for it is over. */
    public void settled() {
        former = null;
        patientUntilTick = 0;
    }

    /** Younger than every lineage that this host knows of, whatever the clocks say. */
    private StateClaim newLineage() {
        long bornMillis = Math.max(local.nowMillis, former == null ? 0 : former.bornMillis() + 1);
        for (ServiceHost host : directory.hosts(service)) {
            StateClaim theirs = host.hosting().claim();
            if (theirs != null) {
                bornMillis = Math.max(bornMillis, theirs.bornMillis() + 1);
            }
        }
        return new StateClaim(bornMillis, local.self, 1, false, local.self, local.nextSerial());
    }
}
