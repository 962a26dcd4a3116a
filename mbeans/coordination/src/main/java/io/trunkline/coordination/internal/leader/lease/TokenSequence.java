package io.trunkline.coordination.internal.leader.lease;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.leader.context.LeaderJournal;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.util.OptionalLong;

/** Numbers that only rise, also from one leader to the next. They are reserved in the journal by the block. */
public final class TokenSequence {
    private static final long BLOCK = 100_000;

    private final LeaderJournal journal;
    private final Runnable replenished;
    private long last;
    private long reserved;
    private boolean reserving;

    /** The step runs whenever more numbers have been reserved. */
    public TokenSequence(LeaderJournal journal, Runnable replenished) throws IOException {
        this.journal = journal;
        this.replenished = replenished;
        last = CoordinationRecords.ids(journal.journal(), CoordinationRecords.TOKENS).stream()
                .max(Long::compare)
                .orElse(0L);
        reserved = last;
    }

    /** Nothing, until a reservation is committed. */
    OptionalLong next() {
        if (!reserving && reserved - last < BLOCK / 2) {
            reserving = true;
            long through = reserved + BLOCK;
            Changes changes = new Changes()
                    .put(CoordinationRecords.TOKENS, through, CoordinationRecords.head(), new byte[0])
                    .remove(CoordinationRecords.TOKENS, 0, reserved);
            journal.commit(changes, () -> {
                reserving = false;
                reserved = through;
                replenished.run();
            });
        }
        return last < reserved ? OptionalLong.of(++last) : OptionalLong.empty();
    }
}
