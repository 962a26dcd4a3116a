package io.trunkline.mux.internal.protocol.transfer;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.delivery.InboundStream;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.state.UpdateCoverage;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamId;
import io.trunkline.mux.internal.wire.StreamPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One attempt to bring a service's state, or only spooled updates, from one provider. */
public final class StateTransfer {
    /** An offer may wait behind a thousand others, and its provider needs to hear only that it is still wanted. */
    private static final int REMINDER_TICKS = 5_000 / MuxLimits.TICK_MILLIS;

    enum Phase {
        ASKING,
        OFFERED,
        DOWNLOADING,
        DOWNLOADED,
        INSTALLING,
        OVER
    }

    final long id;
    final StateJoiner service;
    private final ServiceHost provider;
    /** Null if no state is wanted. */
    private final @Nullable Map<StreamId, Long> marks;

    private final long timeoutMillis;
    private final MemberContext local;
    private final HostDirectory directory;
    private Phase phase = Phase.ASKING;
    private MuxFrame.@Nullable Offer offer;
    private @Nullable String problem;
    private boolean setsAside;
    private long progress = -1;
    private long progressInTick;

    StateTransfer(
            StateJoiner service,
            ServiceHost provider,
            @Nullable Map<StreamId, Long> marks,
            long timeoutMillis,
            MemberContext local,
            HostDirectory directory) {
        this.id = local.nextSerial();
        this.service = service;
        this.provider = provider;
        this.marks = marks;
        this.timeoutMillis = timeoutMillis;
        this.local = local;
        this.directory = directory;
        progressInTick = local.ticks;
        ask();
    }

    boolean is(Phase expected) {
        return phase == expected;
    }

    boolean bringsState() {
        return marks != null;
    }

    /** A snapshot must reach each sender's mark, and the point where the batches that are spooled here begin. */
    private void ask() {
        UpdateCoverage own = service.replica().coverage(List.of());
        List<StreamPosition> needed = new ArrayList<>();
        List<BatchSpan> has = new ArrayList<>(own.spooled().list());
        for (InboundStream stream : service.receivers().live()) {
            has.add(new BatchSpan(stream.id, stream.position, Long.MAX_VALUE));
            if (marks != null) {
                long here = Math.max(own.applied(stream.id), own.spooled().floor(stream.id, stream.position));
                needed.add(new StreamPosition(stream.id, Math.max(here, marks.getOrDefault(stream.id, 0L))));
            }
        }
        if (marks == null) {
            own.applied().forEach((stream, last) -> has.add(new BatchSpan(stream, 0, last)));
        }
        local.send(
                provider.member(),
                new MuxFrame.Fetch(service.id(), id, local.view.getViewId(), bringsState(), needed, has));
    }

    void tick() {
        if (phase == Phase.ASKING && (local.ticks - progressInTick) * MuxLimits.TICK_MILLIS > timeoutMillis) {
            String stalled = "made no progress with the snapshot for " + timeoutMillis + " ms";
            fail("provider " + provider.member() + " " + stalled, false);
        } else if (phase == Phase.OFFERED ? local.ticks % REMINDER_TICKS == 0 : needsProvider() && local.repeatDue()) {
            ask();
        }
    }

    private boolean needsProvider() {
        return phase == Phase.ASKING || phase == Phase.OFFERED || phase == Phase.DOWNLOADING;
    }

    public void receive(MuxFrame.Preparing preparing) {
        if (preparing.progress() > progress) {
            progress = preparing.progress();
            progressInTick = local.ticks;
        }
    }

    public void receive(MuxFrame.Offer offered) {
        if (phase == Phase.ASKING) {
            offer = offered;
            phase = Phase.OFFERED;
        }
    }

    void download() {
        phase = Phase.DOWNLOADING;
        service.endpoint().download(requireNonNull(offer), provider.member(), timeoutMillis);
    }

    public void receive(MuxFrame.Refusal refusal) {
        if (needsProvider()) {
            phase = Phase.OVER;
            problem = refusal.problem() == null
                    ? null
                    : "provider " + provider.member() + " failed: " + refusal.problem();
        }
    }

    public void downloaded() {
        if (phase == Phase.DOWNLOADING) {
            phase = Phase.DOWNLOADED;
            releaseProvider();
        }
    }

    void review() {
        if (needsProvider() && !directory.isLive(provider.stream())) {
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
    private void install(StateHoldings offered) {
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
        MuxFrame.Offer offered = requireNonNull(offer);
        service.replica().spool.include(offered.holdings().spooled(), offered.spoolBytes());
        offered.holdings().absences().forEach(service.replica().missing::learn);
        service.endpoint().absorb(id);
    }

    public void installed() {
        if (phase == Phase.INSTALLING) {
            phase = Phase.OVER;
            StateHoldings snapshot = requireNonNull(offer).holdings();
            service.replica().installed(snapshot, setsAside, service.receivers().live());
        }
    }

    public void fail(String reason, boolean stateDamaged) {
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
            local.send(provider.member(), new MuxFrame.Finished(service.id(), id));
        }
    }
}
