package io.trunkline.mux.internal.runtime.savedstate;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.runtime.spool.BatchRecords;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import io.trunkline.mux.internal.wire.StreamId;
import io.trunkline.mux.spi.SavedStates.Kind;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jgroups.StateTransferException;

/** Deals with the files that a service saved before it became ordered. */
public record SavedStateImport(StateSaver saver) {
    /** Whether other hosts went on with the state after this one left, so that the latest is not here. */
    public boolean isHandedOver() {
        return has(Kind.HANDOVER);
    }

    private boolean has(Kind kind) {
        return saver.saves() && Files.exists(saver.file(kind));
    }

    /** Gives the application the saved snapshot, and {@code deliver} the saved batches that the snapshot lacks. */
    public void load(BatchRecords.Sink deliver) throws IOException, StateTransferException {
        try (SavedStateFile state = saver.saves() ? saver.open(Kind.STATE) : null) {
            if (state != null) {
                saver.resume(state, false);
                Map<StreamId, Long> applied = new HashMap<>(state.holdings.applied());
                // Batches that were stored late take another pass.
                boolean progress = true;
                while (progress) {
                    progress = deliverNext(state, applied, deliver);
                }
            }
        }
    }

    private static boolean deliverNext(SavedStateFile state, Map<StreamId, Long> applied, BatchRecords.Sink deliver)
            throws IOException {
        boolean any = false;
        var in = new DataInputStream(state.batches());
        for (Spooled next = BatchRecords.read(in); next != null; next = BatchRecords.read(in)) {
            if (next.batch().number() == applied.getOrDefault(next.stream(), 0L) + 1) {
                applied.put(next.stream(), next.batch().number());
                deliver.accept(next);
                any = true;
            }
        }
        return any;
    }

    /**
     * Keeps the files only for the operator, since the log has the state from now on.
     *
     * @param imported whether the log began with this node's saved state
     */
    public void setAside(boolean imported) throws IOException {
        boolean outdated = isHandedOver();
        for (Kind kind : new Kind[] {Kind.STATE, Kind.HANDOVER}) {
            if (has(kind)) {
                Path aside = saver.file(Kind.SET_ASIDE);
                DurableFiles.rename(saver.file(kind), aside);
                if (imported || outdated) {
                    saver.report(
                            StateChange.RESUMED,
                            "the service is now ordered, and the voters have its state; what this node had saved before is kept in "
                                    + aside);
                } else {
                    saver.report(
                            StateChange.SET_ASIDE,
                            "the ordered service began with another host's state, and not with the one that this node had saved; that one is kept in "
                                    + aside);
                }
            }
        }
    }
}
