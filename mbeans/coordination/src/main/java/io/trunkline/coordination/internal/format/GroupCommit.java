package io.trunkline.coordination.internal.format;

import java.util.concurrent.Executor;

/**
 * Decides how long requests gather for one commit, which costs about a millisecond however little it carries. Callers that have just
 * had their answers usually ask again at once, so the next commit waits for as many, but only for a moment. A lone caller never waits.
 * Its owner's lock guards it.
 */
public final class GroupCommit {
    private final Executor afterLinger;
    private final Runnable review;
    private int expected;
    private long round;

    /** The {@code review} asks {@link #isDue} again. The executor runs it after that moment, under the owner's lock. */
    public GroupCommit(Executor afterLinger, Runnable review) {
        this.afterLinger = afterLinger;
        this.review = review;
    }

    /** A commit has answered so many requests, and so many others have gathered meanwhile. */
    public void answered(int requests, int gathered) {
        long current = ++round;
        expected = requests + gathered > 1 ? requests + gathered : 0;
        if (expected > 0) {
            afterLinger.execute(() -> {
                if (round == current) {
                    expected = 0;
                    review.run();
                }
            });
        }
    }

    public boolean isDue(int gathered) {
        return gathered >= expected;
    }
}
