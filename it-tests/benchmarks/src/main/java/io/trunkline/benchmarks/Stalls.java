package io.trunkline.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Loses one member under steady load, and finds the longest gap in delivery between the other two. */
final class Stalls {
    private static final String[] QUICKER_DETECTION = {
        "-Dtrunkline.failure.timeout=4s", "-Dtrunkline.failure.interval=1s"
    };

    private final Options options;
    private final Report report;
    private final boolean blackHole;

    Stalls(Options options, Report report, boolean blackHole) {
        this.options = options;
        this.report = report;
        this.blackHole = blackHole;
    }

    void run(double mostSeconds, List<Contender> contenders) throws Exception {
        if (blackHole) {
            try {
                Network.isolated().close();
            } catch (IOException e) {
                report.skipped("no network namespace can be made here: " + e.getMessage());
                return;
            }
        }
        for (Contender contender : contenders) {
            boolean ours = contender == Contender.TRUNKLINE;
            var stalls = new Series();
            stalls.add(longestStallSeconds(contender, Cluster.SIZE - 1));
            boolean masterToo = ours && options.rounds > 1;
            if (masterToo) {
                stalls.add(longestStallSeconds(contender, 0));
            }
            report.figure(
                    contender.title,
                    stalls,
                    "s",
                    masterToo ? "losing the youngest member, then the master" : "losing the youngest member");
            if (ours) {
                report.verdict(
                        "Longest stall under " + mostSeconds + " s",
                        Report.number(stalls.most(), 2) + " s at worst",
                        stalls.most() < mostSeconds);
            }
        }
    }

    private double longestStallSeconds(Contender contender, int victim) throws Exception {
        int[] healthy =
                IntStream.range(0, Cluster.SIZE).filter(i -> i != victim).toArray();
        try (Network network = blackHole ? Network.isolated() : Network.LOOPBACK;
                var cluster = new Cluster(contender, options, network, QUICKER_DETECTION)) {
            cluster.open(Command.OPEN);
            for (int member : healthy) {
                cluster.member(member).ask(Command.LONGEST_GAP);
                cluster.member(member).ask(Command.PACE, 90_000);
            }
            Thread.sleep(Math.min(options.warmUpMillis(), 3_000));
            for (int member : healthy) {
                cluster.member(member).ask(Command.LONGEST_GAP);
            }
            if (blackHole) {
                network.blackHole(victim);
            } else {
                cluster.member(victim).freeze();
            }
            for (int member : healthy) {
                cluster.awaitView(member, healthy.length);
            }
            Thread.sleep(1_000);
            return finish(cluster, healthy) / 1e9;
        }
    }

    private static long finish(Cluster cluster, int[] healthy) throws IOException {
        for (int sender : healthy) {
            long sent = cluster.member(sender).ask(Command.FINISH);
            for (int receiver : healthy) {
                cluster.member(receiver).ask(Command.AWAIT, sender, sent);
            }
        }
        long longestNanos = 0;
        for (int member : healthy) {
            longestNanos = Math.max(longestNanos, cluster.member(member).ask(Command.LONGEST_GAP));
        }
        return longestNanos;
    }
}
