package io.trunkline.benchmarks;

/** Counts a member's threads with one idle service and with a hundred, in two clusters side by side. */
final class IdleThreads {
    /** JGroups' pool keeps a thread that joining needed for 30 s. */
    private static final long SETTLE_MILLIS = 32_000;

    private IdleThreads() {}

    static void run(Options options, Report report) throws Exception {
        try (var one = new Cluster(Contender.TRUNKLINE, options, Network.LOOPBACK);
                var hundred = new Cluster(Contender.TRUNKLINE, options, Network.LOOPBACK)) {
            one.open(Command.OPEN_IDLE, 1);
            hundred.open(Command.OPEN_IDLE, 100);
            Thread.sleep(SETTLE_MILLIS);
            var few = new Series();
            var many = new Series();
            for (int sample = 0; sample < options.rounds; sample++) {
                for (int member = 0; member < Cluster.SIZE; member++) {
                    few.add((double) one.member(member).ask(Command.THREADS));
                    many.add((double) hundred.member(member).ask(Command.THREADS));
                }
                Thread.sleep(500);
            }
            report.figure("Trunkline, 1 service", few, "threads", "");
            report.figure("Trunkline, 100 services", many, "threads", "");
            report.verdict(
                    "No more threads than with one",
                    Report.number(many.median(), 0) + " against " + Report.number(few.median(), 0),
                    many.median() <= few.median());
        }
    }
}
