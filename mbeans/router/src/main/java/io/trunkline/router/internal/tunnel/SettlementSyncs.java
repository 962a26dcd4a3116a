package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A near end's requests to sync its settlements. One crosses at a time, and those that come meanwhile share the next. */
final class SettlementSyncs {
    private final Tunnel tunnel;
    private List<CompletableFuture<WriteOutcome>> asked = List.of();
    private List<CompletableFuture<WriteOutcome>> waiting = new ArrayList<>(0);

    SettlementSyncs(Tunnel tunnel) {
        this.tunnel = tunnel;
    }

    void add(CompletableFuture<WriteOutcome> answer) {
        waiting.add(answer);
        askIfIdle();
    }

    void answered(WriteOutcome outcome) {
        if (asked.isEmpty()) {
            throw new RouterProtocolException("a sync is answered that nobody has asked for");
        }
        asked.forEach(answer -> answer.complete(outcome));
        asked = List.of();
        askIfIdle();
    }

    private void askIfIdle() {
        if (asked.isEmpty() && !waiting.isEmpty()) {
            asked = waiting;
            waiting = new ArrayList<>(0);
            tunnel.send(RecordType.SYNC, out -> {});
        }
    }

    /** No answer will come any more. */
    void end(WriteOutcome unknown) {
        asked.forEach(answer -> answer.complete(unknown));
        waiting.forEach(answer -> answer.complete(unknown));
    }
}
