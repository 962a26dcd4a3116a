package io.trunkline.journal.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The journal's files are not as they were written, and no crash explains it. */
public final class DamagedJournalException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable Path copy;

    DamagedJournalException(Damage damage) {
        super("the journal is damaged in " + damage + ". With the node stopped, `trunkline journal verify` lists all"
                + " damage; then restore a backup, or run `trunkline journal salvage` to keep what can be read");
        copy = null;
    }

    public DamagedJournalException(Damage record, Path copy) {
        super("the journal is damaged in " + record + "; the record's bytes are kept in " + copy);
        this.copy = copy;
    }

    public DamagedJournalException(Damage record, IOException copyFailure) {
        super("the journal is damaged in " + record + "; the record could not be copied aside: " + copyFailure);
        copy = null;
    }

    /** The file with the bytes of the one damaged record. The message names it too. */
    public Optional<Path> copy() {
        return Optional.ofNullable(copy);
    }
}
