package io.trunkline.coordination.internal.lease;

import io.trunkline.coordination.Lease;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.link.LinkUser;
import io.trunkline.coordination.internal.wire.CoordinationProto.ClaimState;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseTerms;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's claims to one kind of lease. It trusts those that it holds for a time after it sent the last renewal that the voters have
 * confirmed. That time ends before any leader would grant them again. Any thread may call, and nothing blocks.
 */
public final class LeaseSession implements LinkUser {
    private static final System.Logger LOG = System.getLogger(LeaseSession.class.getName());

    /** By this much the trust is shorter than the lease. It is the holder's time to stop, and covers the drift of clocks. */
    private static final long MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final int RENEWALS_PER_LEASE = 10;

    /** It goes on renewing for this long after a release, so that the next claim needs no commit. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(10);

    private enum ClaimPhase {
        WAITING,
        /** It waits for a renewal, since the trust was old. */
        GRANTED,
        HELD,
        /** The leader may still count it as held, until it is released. */
        LOST,
        RELEASED
    }

    private final LeaseTerms terms;
    private final long leaseNanos;
    private final LongSupplier clockNanos;
    private final Map<Long, Claim> claims = new LinkedHashMap<>();
    private final Map<Long, CompletableFuture<Void>> releases = new HashMap<>();

    private @Nullable Consumer<CoordinationFrame.Builder> leader;
    private long lastId;
    private long trustedUntilNanos;
    private long renewedAtNanos;
    private long renewUntilNanos;
    private long lost;
    private String stopped = "";

    /**
     * One request for a lease. Its futures complete under the session's lock, so what depends on them must only hand off.
     */
    public final class Claim implements Lease {
        /** Completes when it is held, queued, denied or released. */
        public final CompletableFuture<Void> answered = new CompletableFuture<>();

        /** True when it is held, or false when it was denied or released before. */
        public final CompletableFuture<Boolean> granted = new CompletableFuture<>();

        /** Completes with the reason if it was held and is lost. */
        public final CompletableFuture<String> loss = new CompletableFuture<>();

        /** Completes when an operator wants the holder to give it up. */
        public final CompletableFuture<Void> stepDown = new CompletableFuture<>();

        private final ClaimState request;
        private ClaimPhase phase = ClaimPhase.WAITING;
        private long ticket;
        private volatile long token;

        private Claim(ClaimState request) {
            this.request = request;
        }

        @Override
        public long token() {
            return token;
        }

        @Override
        public boolean isHeld() {
            synchronized (LeaseSession.this) {
                lapseIfDue(clockNanos.getAsLong());
                return phase == ClaimPhase.HELD;
            }
        }

        /** Gives it up, held or not. The result completes when the leader knows, or is out of reach. */
        public CompletableFuture<Void> release() {
            synchronized (LeaseSession.this) {
                if (phase == ClaimPhase.RELEASED) {
                    return CompletableFuture.completedFuture(null);
                }
                CompletableFuture<Void> known = call(
                        request.getId(),
                        LeaseRequest.newBuilder().setRelease(request.getId()).setConfirm(true));
                drop();
                return known;
            }
        }

        /** The same, with no answer. */
        public void releaseQuietly() {
            synchronized (LeaseSession.this) {
                if (phase != ClaimPhase.RELEASED) {
                    tell(LeaseRequest.newBuilder().setRelease(request.getId()));
                    drop();
                }
            }
        }

        private void drop() {
            phase = ClaimPhase.RELEASED;
            claims.remove(request.getId());
            settle(false);
        }

        private void settle(boolean held) {
            granted.complete(held);
            answered.complete(null);
        }

        private ClaimState state() {
            return request.toBuilder()
                    .setTicket(ticket)
                    .setToken(phase == ClaimPhase.WAITING ? 0 : token)
                    .build();
        }

        private void lose(String reason) {
            phase = ClaimPhase.LOST;
            lost++;
            loss.complete(reason);
        }
    }

    public LeaseSession(LeaseKind kind, Duration lease, LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        terms = LeaseTerms.newBuilder()
                .setKind(kind)
                .setMillis(lease.toMillis())
                .build();
        leaseNanos = lease.toNanos();
        long past = clockNanos.getAsLong() - leaseNanos;
        trustedUntilNanos = past;
        renewedAtNanos = past;
        renewUntilNanos = past;
    }

    /** The claim waits in line, or with {@code onlyIfFree} is denied if the lease has a holder. */
    public synchronized Claim claim(String name, boolean onlyIfFree) {
        if (!stopped.isEmpty()) {
            throw new IllegalStateException(
                    "the " + CoordinationNames.label(terms.getKind(), name) + " cannot be had, because " + stopped);
        }
        var claim = new Claim(ClaimState.newBuilder()
                .setId(++lastId)
                .setName(name)
                .setOnlyIfFree(onlyIfFree)
                .build());
        claims.put(lastId, claim);
        tell(LeaseRequest.newBuilder().setClaim(claim.request));
        return claim;
    }

    /** How many held leases it has lost. */
    public synchronized long lost() {
        return lost;
    }

    /** Unless a lease is still claimed, tells the leader that this node has none, so that the next leader does not wait for it. */
    public synchronized CompletableFuture<Void> end() {
        if (lastId == 0 || !claims.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        stopped = "the replication service is stopping";
        renewUntilNanos = clockNanos.getAsLong();
        return call(++lastId, LeaseRequest.newBuilder().setEnd(lastId));
    }

    private CompletableFuture<Void> call(long id, LeaseRequest.Builder request) {
        if (leader == null) {
            return CompletableFuture.completedFuture(null);
        }
        var known = new CompletableFuture<Void>();
        releases.put(id, known);
        tell(request);
        return known;
    }

    private void tell(LeaseRequest.Builder request) {
        if (leader != null) {
            leader.accept(CoordinationFrame.newBuilder().setLeaseRequest(request.setKind(terms.getKind())));
        }
    }

    @Override
    public synchronized void connected(Consumer<CoordinationFrame.Builder> toLeader) {
        leader = toLeader;
        LeaseRequest.Report.Builder report = LeaseRequest.Report.newBuilder().setTerms(terms);
        claims.values().forEach(it -> report.addClaims(it.state()));
        tell(LeaseRequest.newBuilder().setReport(report));
        renewedAtNanos = clockNanos.getAsLong() - leaseNanos;
        tick();
    }

    /** A grant that was not taken up may have been revoked in a frame that is lost. */
    @Override
    public synchronized void disconnected() {
        leader = null;
        inPhase(ClaimPhase.GRANTED).forEach(it -> it.phase = ClaimPhase.WAITING);
        releases.values().forEach(it -> it.complete(null));
        releases.clear();
    }

    private List<Claim> inPhase(ClaimPhase phase) {
        return claims.values().stream().filter(it -> it.phase == phase).toList();
    }

    @Override
    public synchronized void receive(CoordinationFrame frame) {
        long now = clockNanos.getAsLong();
        // A renewal that comes too late must not bring a lease back.
        lapseIfDue(now);
        LeaseReply reply = frame.getLeaseReply();
        Claim claim = claims.get(reply.getClaim());
        if (reply.hasRenewed()) {
            trustedUntilNanos = reply.getRenewed() + leaseNanos - MARGIN_NANOS;
            inPhase(ClaimPhase.GRANTED).forEach(it -> takeUp(it, now));
        } else if (reply.hasProbe()) {
            tell(LeaseRequest.newBuilder().setProbed(reply.getProbe()));
        } else if (reply.hasReleased()) {
            Optional.ofNullable(releases.remove(reply.getClaim())).ifPresent(it -> it.complete(null));
        } else if (claim != null) {
            take(claim, reply, now);
        }
    }

    private void take(Claim claim, LeaseReply reply, long now) {
        switch (reply.getReplyCase()) {
            case GRANTED -> {
                claim.token = reply.getGranted();
                claim.phase = ClaimPhase.GRANTED;
                renewUntilNanos = now + LINGER_NANOS;
                takeUp(claim, now);
                renewIfDue(now);
            }
            case QUEUED -> {
                claim.ticket = reply.getQueued();
                claim.answered.complete(null);
            }
            case DENIED -> claim.drop();
            case STEP_DOWN -> claim.stepDown.complete(null);
            case REVOKED -> revoke(claim);
            default -> {}
        }
    }

    /** Only with enough trust left that the next renewal can come in time. */
    private void takeUp(Claim claim, long now) {
        if (trustedUntilNanos - now > (leaseNanos - MARGIN_NANOS) / 2) {
            claim.phase = ClaimPhase.HELD;
            claim.settle(true);
        }
    }

    private void revoke(Claim claim) {
        if (claim.phase == ClaimPhase.HELD) {
            claim.lose("the leader has revoked it");
        } else if (claim.phase != ClaimPhase.LOST) {
            claim.phase = ClaimPhase.WAITING;
            tell(LeaseRequest.newBuilder().setClaim(claim.state()));
        }
    }

    private void lapseIfDue(long now) {
        if (now - trustedUntilNanos < 0) {
            return;
        }
        List<Claim> lapsed = inPhase(ClaimPhase.HELD);
        if (!lapsed.isEmpty()) {
            String reason = "this node could not renew its leases for "
                    + TimeUnit.NANOSECONDS.toMillis(now - trustedUntilNanos + leaseNanos - MARGIN_NANOS)
                    + " ms; it was paused, or reached no majority of the voters";
            lapsed.forEach(it -> it.lose(reason));
            LOG.log(
                    Level.WARNING,
                    () -> "the "
                            + CoordinationNames.label(
                                    terms.getKind(), lapsed.get(0).request.getName())
                            + (lapsed.size() > 1 ? " and " + (lapsed.size() - 1) + " more are" : " is")
                            + " lost, because " + reason);
        }
    }

    @Override
    public synchronized void tick() {
        long now = clockNanos.getAsLong();
        lapseIfDue(now);
        if (claims.values().stream().anyMatch(it -> it.phase != ClaimPhase.WAITING)) {
            renewUntilNanos = now + LINGER_NANOS;
        }
        renewIfDue(now);
    }

    private void renewIfDue(long now) {
        if (leader != null && renewUntilNanos - now > 0 && now - renewedAtNanos >= leaseNanos / RENEWALS_PER_LEASE) {
            renewedAtNanos = now;
            tell(LeaseRequest.newBuilder().setRenew(now));
        }
    }

    @Override
    public synchronized void stop(String reason) {
        stopped = reason;
        inPhase(ClaimPhase.HELD).forEach(it -> it.lose(reason));
        List.copyOf(claims.values()).forEach(Claim::drop);
    }
}
