package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Holdings;
import io.trunkline.mux.internal.wire.Position;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One attempt to bring a service's state, or only spooled updates, from one provider. */
final class Transfer {
    /** An offer may wait behind a thousand others, and its provider needs to hear only that it is still wanted. */
    private static final int REMINDER_TICKS = 5_000 / Limits.TICK_MILLIS;

    private enum Phase {
        ASKING,
        OFFERED,
        DOWNLOADING,
        DOWNLOADED,
        INSTALLING,
        OVER
    }

    final long id;
    final StateJoiner service;
    private final Host provider;
    /** Null if no state is wanted. */
    private final @Nullable Map<StreamId, Long> marks;

    private final long timeoutMillis;
    private final Local local;
    private final Roster roster;
    private Phase phase = Phase.ASKING;
    private Frame.@Nullable Offer offer;
    private @Nullable String problem;
    private boolean setsAside;
    private long progress = -1;
    private long progressInTick;

    Transfer(
            StateJoiner service,
            Host provider,
            @Nullable Map<StreamId, Long> marks,
            long timeoutMillis,
            Local local,
            Roster roster) {
        this.id = local.nextSerial();
        this.service = service;
        this.provider = provider;
        this.marks = marks;
        this.timeoutMillis = timeoutMillis;
        this.local = local;
        this.roster = roster;
        progressInTick = local.ticks;
        ask();
    }

    boolean bringsState() {
        return marks != null;
    }

    /** A snapshot must reach each sender's mark, and the point where the batches that are spooled here begin. */
    private void ask() {
        Coverage own = service.replica().coverage(List.of());
        List<Position> needed = new ArrayList<>();
        List<Span> has = new ArrayList<>(own.spooled().list());
        for (Inbound stream : service.receivers().live()) {
            has.add(new Span(stream.id, stream.position, Long.MAX_VALUE));
            if (marks != null) {
                long here = Math.max(own.applied(stream.id), own.spooled().floor(stream.id, stream.position));
                needed.add(new Position(stream.id, Math.max(here, marks.getOrDefault(stream.id, 0L))));
            }
        }
        if (marks == null) {
            own.applied().forEach((stream, last) -> has.add(new Span(stream, 0, last)));
        }
        local.send(
                provider.member(),
                new Frame.Fetch(service.id(), id, local.view.getViewId(), bringsState(), needed, has));
    }

    void tick() {
        if (phase == Phase.ASKING && (local.ticks - progressInTick) * Limits.TICK_MILLIS > timeoutMillis) {
            fail("provider " + provider.member() + " made no progress with the snapshot for " + timeoutMillis + " ms");
        } else if (isOffered() ? local.ticks % REMINDER_TICKS == 0 : needsProvider() && local.repeatDue()) {
            ask();
        }
    }

    private boolean needsProvider() {
        return phase == Phase.ASKING || isOffered() || isDownloading();
    }

    void receive(Frame.Preparing preparing) {
        if (preparing.progress() > progress) {
            progress = preparing.progress();
            progressInTick = local.ticks;
        }
    }

    void receive(Frame.Offer offered) {
        if (phase == Phase.ASKING) {
            offer = offered;
            phase = Phase.OFFERED;
        }
    }

    boolean isOffered() {
        return phase == Phase.OFFERED;
    }

    void download() {
        phase = Phase.DOWNLOADING;
        service.endpoint().download(requireNonNull(offer), provider.member(), timeoutMillis);
    }

    boolean isDownloading() {
        return phase == Phase.DOWNLOADING;
    }

    void receive(Frame.Refusal refusal) {
        if (needsProvider()) {
            phase = Phase.OVER;
            problem = refusal.problem() == null
                    ? null
                    : "provider " + provider.member() + " failed: " + refusal.problem();
        }
    }

    void downloaded() {
        if (phase == Phase.DOWNLOADING) {
            phase = Phase.DOWNLOADED;
            releaseProvider();
        }
    }

    void review() {
        if (needsProvider() && !roster.isLive(provider.stream())) {
            phase = Phase.OVER;
        } else if (phase == Phase.DOWNLOADED) {
            phase = Phase.OVER;
            if (bringsState()) {
                install(requireNonNull(offer).holdings());
            } else {
                absorb();
                service.replica().recovered();
            }
        }
    }

    /** Replaces no state whose updates would be lost, unless it is set aside first. */
    private void install(Holdings offered) {
        if (service.replica().isReady() || service.departing().getAsBoolean()) {
            return;
        }
        setsAside = service.replica().wouldLoseBy(offered);
        if (setsAside && !service.reconciler().prevails(provider)) {
            problem = "the state of " + provider.member() + " lacks updates that this one has";
            return;
        }
        phase = Phase.INSTALLING;
        absorb();
        service.replica().beginInstall();
        service.endpoint().install(id, setsAside ? service.replica().holdings(List.of()) : null);
    }

    private void absorb() {
        Frame.Offer offered = requireNonNull(offer);
        service.replica().spool.include(offered.holdings().spooled(), offered.spoolBytes());
        offered.holdings().absences().forEach(service.replica().missing::learn);
        service.endpoint().absorb(id);
    }

    void installed() {
        if (phase == Phase.INSTALLING) {
            phase = Phase.OVER;
            service.replica().installed(requireNonNull(offer).holdings(), setsAside, service.receivers().live());
        }
    }

    void fail(String reason) {
        fail(reason, false);
    }

    void fail(String reason, boolean stateDamaged) {
        if (phase == Phase.INSTALLING) {
            service.replica().installFailed(stateDamaged);
        }
        phase = Phase.OVER;
        problem = reason;
    }

    /** Whether a whole snapshot is here, which is better than beginning empty if its provider has died since. */
    boolean hasSnapshot() {
        return bringsState() && (phase == Phase.DOWNLOADED || phase == Phase.INSTALLING);
    }

    boolean isInstalling() {
        return phase == Phase.INSTALLING;
    }

    boolean isOver() {
        return phase == Phase.OVER;
    }

    /** Why it failed; null if it succeeded, or was merely overtaken by events. */
    @Nullable
    String problem() {
        return problem;
    }

    void close() {
        releaseProvider();
        service.endpoint().abandon(id);
    }

    private void releaseProvider() {
        if (local.view.containsMember(provider.member())) {
            local.send(provider.member(), new Frame.Finished(service.id(), id));
        }
    }
}
