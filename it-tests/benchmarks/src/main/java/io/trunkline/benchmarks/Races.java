package io.trunkline.benchmarks;

import static io.trunkline.benchmarks.Report.number;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The rows that compare speeds. All contenders are up at once, and take turns in an order that keeps reversing. */
final class Races {
    /** Warming up in turns too lets the compiler see a round end and begin again. */
    private static final int WARM_UP_ROUNDS = 3;

    private interface Round {
        double run(Entry entry, long millis) throws Exception;
    }

    private static final class Entry {
        final Cluster cluster;
        final Series scores = new Series();
        final Series disturbed = new Series();
        long delivered;

        Entry(Cluster cluster) {
            this.cluster = cluster;
        }

        boolean isOurs() {
            return cluster.contender == Contender.TRUNKLINE;
        }
    }

    private final Options options;
    private final Report report;
    private final List<Entry> entries = new ArrayList<>();

    Races(Options options, Report report) {
        this.options = options;
        this.report = report;
    }

    void multicast(int bytes, double leastRatio, List<Contender> contenders) throws Exception {
        try {
            start(contenders, Command.OPEN);
            race((entry, millis) -> flood(entry, bytes, millis), "messages/s");
            judge(Comparator.naturalOrder(), "At least", leastRatio);
        } finally {
            stop();
        }
    }

    void call(double mostRatio, List<Contender> contenders) throws Exception {
        try {
            start(contenders, Command.OPEN_DISPATCHER);
            race((entry, millis) -> entry.cluster.member(0).ask(Command.CALL, millis) / 1e3, "us");
            judge(Comparator.reverseOrder(), "At most", mostRatio);
        } finally {
            stop();
        }
    }

    void neighbour(double leastShare, List<Contender> contenders) throws Exception {
        try {
            start(contenders, Command.OPEN);
            for (Entry entry : entries) {
                entry.cluster.open(Command.OPEN_NEIGHBOUR);
                flood(entry, 100, options.warmUpMillis() / 2);
                floodBesideSleeper(entry, options.warmUpMillis() / 4);
                flood(entry, 100, options.warmUpMillis() / 4);
            }
            for (int round = 0; round < options.rounds; round++) {
                for (Entry entry : inTurn(round)) {
                    entry.disturbed.add(floodBesideSleeper(entry, options.roundMillis()));
                    entry.scores.add(flood(entry, 100, options.roundMillis()));
                }
            }
            for (Entry entry : entries) {
                report.figure(entry.cluster.contender.title + ", undisturbed", entry.scores, "messages/s", "");
                report.figure(entry.cluster.contender.title + ", disturbed", entry.disturbed, "messages/s", "");
            }
            entries.stream().filter(Entry::isOurs).forEach(ours -> {
                double share = ours.disturbed.median() / ours.scores.median();
                report.verdict(
                        "At least " + number(100 * leastShare, 0) + "% of undisturbed",
                        number(100 * share, 1) + "%",
                        share >= leastShare);
            });
        } finally {
            stop();
        }
    }

    private void start(List<Contender> contenders, Command opening) throws Exception {
        for (Contender contender : contenders) {
            var cluster = new Cluster(contender, options, Network.LOOPBACK);
            entries.add(new Entry(cluster));
            cluster.open(opening);
        }
    }

    private void stop() {
        entries.forEach(entry -> entry.cluster.close());
    }

    private List<Entry> inTurn(int round) {
        List<Entry> order = new ArrayList<>(entries);
        if (round % 2 == 1) {
            Collections.reverse(order);
        }
        return order;
    }

    private void race(Round work, String unit) throws Exception {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            for (Entry entry : entries) {
                var unused = work.run(entry, options.warmUpMillis() / WARM_UP_ROUNDS);
            }
        }
        long[] deliveredBefore =
                entries.stream().mapToLong(entry -> entry.delivered).toArray();
        List<Duration> cpuBefore =
                entries.stream().map(entry -> entry.cluster.cpuTime()).toList();
        for (int round = 0; round < options.rounds; round++) {
            for (Entry entry : inTurn(round)) {
                entry.scores.add(work.run(entry, options.roundMillis()));
            }
        }
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            long messages = entry.delivered - deliveredBefore[i];
            double cpuMicros = entry.cluster.cpuTime().minus(cpuBefore.get(i)).toNanos() / 1e3;
            report.figure(
                    entry.cluster.contender.title,
                    entry.scores,
                    unit,
                    messages == 0 ? "" : number(cpuMicros / messages, 2) + " us of CPU each");
        }
    }

    /** Against the best of the peers. */
    private void judge(Comparator<Double> better, String bound, double target) {
        entries.stream().filter(Entry::isOurs).forEach(ours -> entries.stream()
                .filter(entry -> !entry.isOurs())
                .max(Comparator.comparing(entry -> entry.scores.median(), better))
                .ifPresent(best -> {
                    double ratio = ours.scores.median() / best.scores.median();
                    report.verdict(
                            bound + " " + target + "x the best peer",
                            number(ratio, 2) + "x " + best.cluster.contender.title,
                            better.compare(ratio, target) >= 0);
                }));
    }

    /** Messages a second, from the first send until all three members have delivered the last. */
    private static double flood(Entry entry, int bytes, long millis) throws IOException {
        long startNanos = System.nanoTime();
        long total = entry.cluster.member(0).ask(Command.FLOOD, bytes, millis);
        entry.cluster.askAll(Command.AWAIT, 0, total);
        double rate = (total - entry.delivered) * 1e9 / (System.nanoTime() - startNanos);
        entry.delivered = total;
        return rate;
    }

    private static double floodBesideSleeper(Entry entry, long millis) throws IOException, InterruptedException {
        long headStartMillis = 200;
        entry.cluster.askAll(Command.SLEEP_IN_NEIGHBOUR, headStartMillis + millis);
        entry.cluster.member(0).ask(Command.FEED_NEIGHBOUR);
        Thread.sleep(headStartMillis);
        double rate = flood(entry, 100, millis);
        if (entry.cluster.member(0).ask(Command.FINISH) <= millis / 100) {
            throw new IOException("the neighbour was not kept busy");
        }
        return rate;
    }
}
