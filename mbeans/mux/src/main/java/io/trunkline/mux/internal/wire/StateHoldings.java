package io.trunkline.mux.internal.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The updates of a service that a host, a transfer or a file has.
 *
 * @param claim names the state; null if there is none
 * @param applied a version vector: the state has the effect of each stream's batches from the first through this one
 * @param spooled the batches that can be delivered again, or for the first time
 * @param young whether the state may yet meet an older one that none of its hosts knows of
 */
public record StateHoldings(
        @Nullable StateClaim claim,
        Map<StreamId, Long> applied,
        List<BatchSpan> spooled,
        List<HostAbsence> absences,
        boolean young) {}
