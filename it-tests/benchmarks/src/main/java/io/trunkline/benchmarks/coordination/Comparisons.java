package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Series;
import io.trunkline.benchmarks.WarmUp;
import io.trunkline.benchmarks.coordination.node.Request;
import io.trunkline.benchmarks.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Warms the sides of a row up, lets them take turns, and judges their medians. */
final class Comparisons {
    private final CoordinationOptions options;
    private final RunningSides sides;
    private final Report report;

    Comparisons(CoordinationOptions options, RunningSides sides, Report report) {
        this.options = options;
        this.sides = sides;
        this.report = report;
    }

    void run(Comparison row) throws IOException, InterruptedException {
        List<Product> products = Arrays.stream(Product.values())
                .filter(options::selects)
                .filter(row::includes)
                .toList();
        if (products.isEmpty()) {
            return;
        }
        report.begin(row.title());
        sides.end(product -> !row.includes(product));
        Map<Product, Double> medians =
                race(row, products.stream().filter(product -> !product.polls()).toList());
        medians.putAll(race(row, products.stream().filter(Product::polls).toList()));
        sides.end(Product::polls);

        Double ours = medians.get(Product.TRUNKLINE);
        for (Comparison.Peer peer : row.peers()) {
            Double theirs = medians.get(peer.product());
            if (ours != null && theirs != null) {
                String measured = Report.number(ours / theirs, 2) + "x " + peer.product().title;
                if (peer.target() == 0) {
                    report.note("No target", measured);
                } else {
                    report.verdict(
                            row.measure().bound + " " + peer.target() + "x",
                            measured,
                            row.measure().meets(ours / theirs, peer.target()));
                }
            }
        }
    }

    private Map<Product, Double> race(Comparison row, List<Product> products) throws IOException, InterruptedException {
        List<Entrant> entrants = new ArrayList<>();
        for (Product product : products) {
            var entrant = new Entrant(row, product, sides.get(product));
            entrant.warmUp();
            entrants.add(entrant);
        }
        for (Entrant entrant : entrants) {
            entrant.startRecording();
        }
        List<Entrant> order = new ArrayList<>(entrants);
        for (int round = 0; round < options.rounds; round++) {
            for (Entrant entrant : order) {
                entrant.measure();
            }
            Collections.reverse(order);
        }
        Map<Product, Double> medians = new EnumMap<>(Product.class);
        for (Entrant entrant : entrants) {
            entrant.report();
            entrant.saveRecording();
            medians.put(entrant.product, entrant.figures.median());
        }
        return medians;
    }

    /** One side in a row, and its figures. */
    private final class Entrant {
        private final Comparison row;
        private final Product product;
        private final LoadNodes nodes;
        private final Series figures = new Series();
        private final Series cpuMicros = new Series();
        private String warmth = "";

        Entrant(Comparison row, Product product, LoadNodes nodes) {
            this.row = row;
            this.product = product;
            this.nodes = nodes;
        }

        void warmUp() throws IOException, InterruptedException {
            warmth = WarmUp.run(
                    options.warmUpSeconds * 1_000L,
                    millis -> run(new Round(nodes, millis, options.window)),
                    () -> Arrays.stream(nodes.askAll(Request.COMPILE_TIME)).sum());
        }

        void measure() throws IOException, InterruptedException {
            var round = new Round(nodes, Math.round(options.roundSeconds * 1_000), options.window);
            Duration cpuBefore = nodes.processes.cpuTime();
            Round.Score score = run(round);
            figures.add(score.figure());
            cpuMicros.add(nodes.processes.cpuTime().minus(cpuBefore).toNanos() / 1e3 / score.operations());
        }

        private Round.Score run(Round round) throws IOException {
            try {
                return row.work().run(round);
            } catch (IOException e) {
                throw new IOException(product.title + ": " + e.getMessage() + "; see " + nodes.processes.log("*"), e);
            }
        }

        void report() {
            report.figure(
                    product.title,
                    figures,
                    row.measure().unit,
                    Report.number(cpuMicros.median(), 2) + " us of CPU each; " + warmth);
        }

        void startRecording() throws IOException, InterruptedException {
            if (options.profile) {
                for (long pid : nodes.processes.pids()) {
                    jcmd(pid, "JFR.start name=row settings=profile");
                }
            }
        }

        void saveRecording() throws IOException, InterruptedException {
            if (options.profile) {
                List<Long> pids = nodes.processes.pids();
                int leader = nodes.leader();
                String prefix =
                        (product + "-" + row.title()).toLowerCase(Locale.ROOT).replaceAll("\\W+", "-");
                for (int node = 0; node < pids.size(); node++) {
                    Path file = options.output
                            .toAbsolutePath()
                            .resolve(prefix + (node == leader ? "-leader" : "-follower" + node) + ".jfr");
                    jcmd(pids.get(node), "JFR.stop name=row filename=\"" + file + "\"");
                    report.note("Recording", file.toString());
                }
            }
        }

        private void jcmd(long pid, String command) throws IOException, InterruptedException {
            nodes.processes.run(new ProcessBuilder(Processes.jdkTool("jcmd"), "" + pid, command));
        }
    }
}
