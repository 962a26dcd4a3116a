package io.trunkline.kernel;

import java.util.List;

/**
 * What a check found. Each entry begins with its file and, where known, its line.
 *
 * @param problems what would stop the file from deploying
 * @param notes what would be translated or ignored
 */
public record CheckReport(List<String> problems, List<String> notes) {
    public CheckReport {
        problems = List.copyOf(problems);
        notes = List.copyOf(notes);
    }

    /** Whether there are no problems. */
    public boolean usable() {
        return problems.isEmpty();
    }
}
