package io.trunkline.raft.internal.fitness;

/** How well a voter could lead, from best to worst. */
public enum Fitness {
    FIT,

    /** It was sick a short while ago. A slow disk shows only while it is used. */
    RECOVERED,

    /** It would have to refuse events. */
    NEARLY_FULL,

    /** It cannot write, sync or read in time, is damaged, has a stuck lane, or cannot be called. */
    SICK;

    boolean isWorseThan(Fitness other) {
        return compareTo(other) > 0;
    }

    boolean shouldHandOver() {
        return isWorseThan(RECOVERED);
    }
}
