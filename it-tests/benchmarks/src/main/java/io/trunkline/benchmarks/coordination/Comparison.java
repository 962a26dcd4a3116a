package io.trunkline.benchmarks.coordination;

import java.io.IOException;
import java.util.List;

/** A row in which the sides run the same load. */
record Comparison(String title, Measure measure, Work work, List<Peer> peers) {
    enum Measure {
        RATE("/s", "At least"),
        LATENCY("us", "At most");

        final String unit;
        final String bound;

        Measure(String unit, String bound) {
            this.unit = unit;
            this.bound = bound;
        }

        boolean meets(double ratio, double target) {
            return this == RATE ? ratio >= target : ratio <= target;
        }
    }

    interface Work {
        Round.Score run(Round round) throws IOException;
    }

    /** The target is for the figure of Trunkline divided by that of the peer. It is 0 if the peer is only reported. */
    record Peer(Product product, double target) {}

    boolean includes(Product product) {
        return product == Product.TRUNKLINE || peers.stream().anyMatch(peer -> peer.product == product);
    }
}
