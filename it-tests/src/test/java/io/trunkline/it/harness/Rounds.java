package io.trunkline.it.harness;

/** How often a test repeats its scenario: each variant at least once in CI, and the full count in the profile soak. */
public final class Rounds {
    private Rounds() {}

    public static int of(int usual, int full) {
        return Boolean.getBoolean("full.rounds") ? full : usual;
    }
}
