package io.trunkline.benchmarks;

import java.io.IOException;

/** A cluster under multicast load from its first member. It stays up from row to row, and so stays warm. */
final class Runner {
    private static final long HEAD_START_MILLIS = 200;

    final Cluster cluster;
    private long delivered;
    private boolean hasNeighbour;
    private int reachable = Cluster.SIZE;

    Runner(Cluster cluster) {
        this.cluster = cluster;
    }

    long delivered() {
        return delivered;
    }

    /** Messages a second, from the first send until every member in reach has delivered the last. */
    double flood(int bytes, long millis) throws IOException {
        long startNanos = System.nanoTime();
        long total = cluster.member(0).ask(Command.FLOOD, bytes, millis);
        for (int i = 0; i < reachable; i++) {
            cluster.member(i).ask(Command.AWAIT, 0, total);
        }
        double rate = (total - delivered) * 1e9 / (System.nanoTime() - startNanos);
        delivered = total;
        return rate;
    }

    /** Freezes the youngest member, and waits until the others have excluded it. */
    void loseYoungest() throws IOException, InterruptedException {
        cluster.member(--reachable).freeze();
        cluster.awaitView(0, reachable);
    }

    double floodBesideSleeper(int bytes, long millis) throws IOException, InterruptedException {
        if (!hasNeighbour) {
            cluster.open(Command.OPEN_NEIGHBOUR);
            hasNeighbour = true;
        }
        cluster.askAll(Command.SLEEP_IN_NEIGHBOUR, HEAD_START_MILLIS + millis);
        cluster.member(0).ask(Command.FEED_NEIGHBOUR);
        Thread.sleep(HEAD_START_MILLIS);
        double rate = flood(bytes, millis);
        if (cluster.member(0).ask(Command.FINISH) <= millis / 100) {
            throw new IOException("the neighbour was not kept busy");
        }
        return rate;
    }
}
