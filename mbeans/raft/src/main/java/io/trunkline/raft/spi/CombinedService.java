package io.trunkline.raft.spi;

import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;

/** Two services that share one group, and so its leader and its journal. Each keeps to spaces of its own. */
public record CombinedService(ReplicatedService first, ReplicatedService second) implements ReplicatedService {
    private record BothTerms(LeaderTerm first, LeaderTerm second) implements LeaderTerm {
        @Override
        public void open(long term, long index, long inheritedNanos) {
            first.open(term, index, inheritedNanos);
            second.open(term, index, inheritedNanos);
        }

        @Override
        public boolean isOver() {
            return first.isOver() || second.isOver();
        }

        @Override
        public void disconnectClients() {
            first.disconnectClients();
            second.disconnectClients();
        }

        @Override
        public void close() {
            first.close();
            second.close();
        }
    }

    /** If the second cannot load, the first is closed before its commits have failed, so its closing must not wait for them. */
    @Override
    public LeaderTerm lead(Journal journal, String group) throws IOException {
        LeaderTerm loaded = first.lead(journal, group);
        try {
            return new BothTerms(loaded, second.lead(journal, group));
        } catch (IOException | RuntimeException e) {
            loaded.disconnectClients();
            loaded.close();
            throw e;
        }
    }

    @Override
    public List<ServerMethodDefinition<?, ?>> methods(String group) {
        return Stream.concat(first.methods(group).stream(), second.methods(group).stream())
                .toList();
    }

    @Override
    public List<Long> laneSteps() {
        return Stream.concat(first.laneSteps().stream(), second.laneSteps().stream())
                .toList();
    }
}
