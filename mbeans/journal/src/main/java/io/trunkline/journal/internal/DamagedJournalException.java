package io.trunkline.journal.internal;

import java.io.IOException;

/** The journal's files are not as they were written, and no crash explains it. */
public final class DamagedJournalException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedJournalException(Damage damage) {
        super("the journal is damaged in " + damage + ". With the node stopped, `trunkline journal verify` lists all"
                + " damage; then restore a backup, or run `trunkline journal salvage` to keep what can be read");
    }
}
