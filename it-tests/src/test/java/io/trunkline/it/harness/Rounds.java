package io.trunkline.it.harness;

/**
 * How often a test repeats its scenario. Every run plays each variant at least once. The profile {@code soak}, or
 * {@code -Dfull.rounds=true}, gives the full count.
 */
public final class Rounds {
    private Rounds() {}

    public static int of(int usual, int full) {
        return Boolean.getBoolean("full.rounds") ? full : usual;
    }
}
