package io.trunkline.kernel.spi.descriptor;

import io.trunkline.kernel.spi.DeploymentException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects what is wrong with a file and what is merely worth knowing, so that one pass reports it all. */
public final class DescriptorFindings {
    private static final int MOST_PROBLEMS = 200;

    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** Records something that stops the file from deploying. */
    public void problem(String where, String text) {
        if (problems.size() < MOST_PROBLEMS) {
            problems.add(where + ": " + text);
        } else if (problems.size() == MOST_PROBLEMS && !problems.contains(where + ": " + text)) {
            problems.add(where + ": stopped after " + MOST_PROBLEMS + " problems");
        }
    }

    /** Records something that is translated or ignored. */
    public void note(String where, String text) {
        notes.add(where + ": " + text);
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Throws all the problems, if there are any. */
    public void requireNoProblems() throws DeploymentException {
        if (!problems.isEmpty()) {
            throw new DeploymentException(String.join("\n", problems));
        }
    }
}
