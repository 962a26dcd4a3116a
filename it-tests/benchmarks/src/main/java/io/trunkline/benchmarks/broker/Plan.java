package io.trunkline.benchmarks.broker;

/** What the benchmark client sends, where to, and who reads it. */
record Plan(String address, String capability, Payload payload, int consumers, int prefetch) {
    /** How far the publisher may be ahead of the slowest consumer or else of the outcomes, so that no backlog builds. */
    int lead() {
        return prefetch == 1 ? 1_000 : consumers == 0 ? 2_000 : 10_000;
    }

    /** A last-value queue gives up what is consumed, and a keyed channel does not. */
    boolean keepsKeys() {
        return isKeyed() && (consumers == 0 || capability.equals("topic"));
    }

    boolean isKeyed() {
        return payload.keys > 0;
    }
}
