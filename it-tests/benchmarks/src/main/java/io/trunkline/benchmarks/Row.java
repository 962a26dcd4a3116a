package io.trunkline.benchmarks;

import static io.trunkline.benchmarks.Contender.BARE_NIO;
import static io.trunkline.benchmarks.Contender.BARE_TCP;
import static io.trunkline.benchmarks.Contender.BARE_TCP_DIRECT;
import static io.trunkline.benchmarks.Contender.FORK_NIO;
import static io.trunkline.benchmarks.Contender.FORK_TCP;
import static io.trunkline.benchmarks.Contender.TRUNKLINE;

/** The kinds of work, each with its contenders and its target. */
enum Row {
    SMALL("Multicast, 100 B"),
    LARGE("Multicast, 1 KB"),
    NEIGHBOUR("A neighbour service sleeps 100 ms per message"),
    CALL("Group call, median round trip"),
    FROZEN("One member frozen"),
    BLACKHOLE("One member black-holed"),
    PARTITION("Multicast of a service with state, 100 B and 1 KB"),
    THREADS("100 idle services on a stack");

    final String title;

    Row(String title) {
        this.title = title;
    }

    void run(Options options, Report report, Races races) throws Exception {
        if (this != SMALL && this != LARGE && this != NEIGHBOUR) {
            races.endClusters();
        }
        switch (this) {
            case SMALL -> races.multicast(100, 2.0, options.contendersOr(TRUNKLINE, FORK_TCP, FORK_NIO));
            case LARGE -> races.multicast(1_000, 1.0, options.contendersOr(TRUNKLINE, BARE_NIO));
            case CALL -> races.call(1.2, options.contendersOr(TRUNKLINE, BARE_TCP, BARE_TCP_DIRECT));
            case NEIGHBOUR -> races.neighbour(0.9, options.contendersOr(TRUNKLINE, FORK_NIO));
            case FROZEN, BLACKHOLE ->
                new Stalls(options, report, this == BLACKHOLE).run(0.5, options.contendersOr(TRUNKLINE, BARE_NIO));
            case PARTITION -> races.partition();
            case THREADS -> IdleThreads.run(options, report);
        }
    }
}
