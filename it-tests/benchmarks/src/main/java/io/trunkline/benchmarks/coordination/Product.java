package io.trunkline.benchmarks.coordination;

/** A side of the comparison. */
enum Product {
    TRUNKLINE("Trunkline"),
    RAFT("jgroups-raft, synced"),
    SEQUENCER("SEQUENCER, in memory"),
    AERON("Aeron Cluster, sync level 1"),
    HAZELCAST("Hazelcast, in memory");

    final String title;

    Product(String title) {
        this.title = title;
    }

    /** Its threads poll while it is idle, so it must not be up while another side is measured. */
    boolean polls() {
        return this == AERON;
    }
}
