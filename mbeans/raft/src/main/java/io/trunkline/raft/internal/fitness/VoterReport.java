package io.trunkline.raft.internal.fitness;

import java.util.List;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * What a voter says of itself when another asks.
 *
 * @param damaged whether its journal is no source for a copy
 * @param lastTerm with {@code lastIndex}, the end of its log
 * @param reaches the ids of the voters that answer its calls
 */
public record VoterReport(
        String id,
        Fitness fitness,
        boolean damaged,
        boolean nearlyFull,
        long lastTerm,
        long lastIndex,
        List<String> reaches) {
    public TermIndex lastEntry() {
        return TermIndex.valueOf(lastTerm, lastIndex);
    }
}
