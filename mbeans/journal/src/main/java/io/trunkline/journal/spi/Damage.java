package io.trunkline.journal.spi;

import java.nio.file.Path;
import java.util.List;

/**
 * A place where the journal is not as it was written.
 *
 * @param losses what is known of the changes that were there, one sentence each
 */
public record Damage(Path file, long offset, String problem, List<String> losses) {
    public Damage {
        losses = List.copyOf(losses);
    }

    public Damage(Path file, long offset, String problem) {
        this(file, offset, problem, List.of());
    }

    public DamagedJournalException refusal() {
        return new DamagedJournalException(this);
    }

    @Override
    public String toString() {
        return file + " at offset " + offset + ": " + problem;
    }
}
