package io.trunkline.benchmarks;

import static io.trunkline.benchmarks.Report.number;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rows that compare speeds. All contenders are up at once, and take turns in an order that keeps reversing. */
final class Races implements AutoCloseable {

    private interface Round {
        double run(long millis) throws IOException, InterruptedException;
    }

    private static final class Entry {
        final String name;
        final Runner runner;
        final Round round;
        final Series scores = new Series();
        String warmth = "";
        Duration cpuTime = Duration.ZERO;
        long messages;

        Entry(Runner runner, String variant, Round round) {
            this.name = runner.cluster.contender.title + variant;
            this.runner = runner;
            this.round = round;
        }

        boolean isOurs() {
            return runner.cluster.contender == Contender.TRUNKLINE;
        }
    }

    private final Options options;
    private final Report report;
    private final Map<Contender, Runner> running = new EnumMap<>(Contender.class);

    Races(Options options, Report report) {
        this.options = options;
        this.report = report;
    }

    void multicast(int bytes, double leastRatio, List<Contender> contenders) throws IOException, InterruptedException {
        List<Entry> entries = new ArrayList<>();
        for (Contender contender : contenders) {
            Runner runner = runner(contender, Command.OPEN);
            entries.add(new Entry(runner, "", millis -> runner.flood(bytes, millis)));
        }
        race(entries, options.rounds, options.roundMillis(), "messages/s");
        judge(entries, Comparator.naturalOrder(), "At least", leastRatio);
    }

    void call(double mostRatio, List<Contender> contenders) throws IOException, InterruptedException {
        List<Entry> entries = new ArrayList<>();
        for (Contender contender : contenders) {
            Runner runner = runner(contender, Command.OPEN_DISPATCHER);
            entries.add(new Entry(runner, "", millis -> runner.cluster.member(0).ask(Command.CALL, millis) / 1e3));
        }
        race(entries, options.rounds, options.roundMillis(), "us");
        // Without bundler and pool JGroups gives up batching and isolation for latency, so that is judged apart.
        for (boolean direct : List.of(false, true)) {
            List<Entry> field = entries.stream()
                    .filter(it -> it.isOurs() || direct == (it.runner.cluster.contender == Contender.BARE_TCP_DIRECT))
                    .toList();
            judge(field, Comparator.reverseOrder(), "At most", mostRatio);
        }
        endClusters();
    }

    void neighbour(double leastShare, List<Contender> contenders) throws IOException, InterruptedException {
        for (Contender contender : contenders) {
            Runner runner = runner(contender, Command.OPEN);
            var disturbed = new Entry(runner, ", disturbed", millis -> runner.floodBesideSleeper(100, millis));
            var undisturbed = new Entry(runner, ", undisturbed", millis -> runner.flood(100, millis));
            // A margin of 10% is within what single rounds differ by, so it takes many short ones.
            int rounds = disturbed.isOurs() ? 5 * options.rounds : options.rounds;
            race(List.of(disturbed, undisturbed), rounds, options.roundMillis() / 2, "messages/s");
            if (disturbed.isOurs()) {
                double share = disturbed.scores.median() / undisturbed.scores.median();
                report.verdict(
                        "At least " + number(100 * leastShare, 0) + "% of undisturbed",
                        number(100 * share, 1) + "%",
                        share >= leastShare);
            }
        }
    }

    /** The spool is made large enough that no round sees it dropped, and the rounds are short so that it stays small. */
    void partition() throws IOException, InterruptedException {
        var runner = new Runner(new Cluster(
                Contender.TRUNKLINE,
                options,
                Network.LOOPBACK,
                "-Dbenchmark.state=true",
                "-Dbenchmark.spool=" + (64L << 30)));
        running.put(Contender.TRUNKLINE, runner);
        runner.cluster.open(Command.OPEN);
        race(bySize(runner, "no fault"), options.rounds, options.roundMillis(), "messages/s");
        runner.loseYoungest();
        measure(bySize(runner, "two of three, spooling"), options.rounds, options.roundMillis() / 3, "messages/s");
        endClusters();
    }

    private static List<Entry> bySize(Runner runner, String condition) {
        return Stream.of(100, 1_000)
                .map(bytes ->
                        new Entry(runner, ", " + bytes + " B, " + condition, millis -> runner.flood(bytes, millis)))
                .toList();
    }

    private Runner runner(Contender contender, Command opening) throws IOException, InterruptedException {
        Runner runner = running.get(contender);
        if (runner == null) {
            runner = new Runner(new Cluster(contender, options, Network.LOOPBACK));
            running.put(contender, runner);
            runner.cluster.open(opening);
        }
        return runner;
    }

    private void race(List<Entry> entries, int rounds, long roundMillis, String unit)
            throws IOException, InterruptedException {
        for (Entry entry : entries) {
            entry.warmth = WarmUp.run(options.warmUpMillis(), entry.round::run, entry.runner.cluster::compileMillis);
        }
        measure(entries, rounds, roundMillis, unit);
    }

    private void measure(List<Entry> entries, int rounds, long roundMillis, String unit)
            throws IOException, InterruptedException {
        List<Entry> order = new ArrayList<>(entries);
        for (int round = 0; round < rounds; round++) {
            for (Entry entry : order) {
                Duration cpuBefore = entry.runner.cluster.cpuTime();
                long deliveredBefore = entry.runner.delivered();
                entry.scores.add(entry.round.run(roundMillis));
                entry.cpuTime =
                        entry.cpuTime.plus(entry.runner.cluster.cpuTime().minus(cpuBefore));
                entry.messages += entry.runner.delivered() - deliveredBefore;
            }
            Collections.reverse(order);
        }
        for (Entry entry : entries) {
            String cost = entry.messages == 0
                    ? ""
                    : number(entry.cpuTime.toNanos() / 1e3 / entry.messages, 2) + " us of CPU each; ";
            report.figure(entry.name, entry.scores, unit, cost + entry.warmth);
        }
    }

    /** Against the best of the peers. */
    private void judge(List<Entry> entries, Comparator<Double> better, String bound, double target) {
        Entry ours = entries.stream().filter(Entry::isOurs).findFirst().orElse(null);
        Entry best = entries.stream()
                .filter(entry -> !entry.isOurs())
                .max(Comparator.comparing(entry -> entry.scores.median(), better))
                .orElse(null);
        if (ours != null && best != null) {
            double ratio = ours.scores.median() / best.scores.median();
            report.verdict(
                    bound + " " + target + "x",
                    number(ratio, 2) + "x " + best.name,
                    better.compare(ratio, target) >= 0);
        }
    }

    /** Ends the clusters that are up; a later race starts its own. */
    void endClusters() {
        running.values().forEach(runner -> runner.cluster.close());
        running.clear();
    }

    @Override
    public void close() {
        endClusters();
    }
}
