package io.trunkline.kernel.internal.lifecycle;

/** What a running MBean's channels have shown about its need of voters. */
enum VoterNeed {
    NONE,
    /** It has an ordered channel. */
    SEEN,
    /** It had one when a connect failed for lack of voters. */
    REFUSED
}
