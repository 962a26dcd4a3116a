package io.trunkline.benchmarks.broker;

import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Series;
import io.trunkline.benchmarks.process.Processes;
import java.io.IOException;
import java.time.Duration;

/** One side in a row of the cluster benchmark, and its figures. */
final class Lap {
    /** What the replicas do this soon after a round counts as their CPU time, and stays out of the next round. */
    private static final long AFTERMATH_MILLIS = 500;

    interface Task {
        /** Works for this long, and returns how many events it has finished. */
        long run(long millis) throws IOException, InterruptedException;
    }

    final Series perSecond = new Series();

    private final Series cpuMicros = new Series();
    private final String title;
    private final Processes processes;
    private final Task task;

    Lap(String title, Processes processes, Task task) {
        this.title = title;
        this.processes = processes;
        this.task = task;
    }

    long run(long millis) throws IOException, InterruptedException {
        try {
            return task.run(millis);
        } catch (IOException e) {
            throw new IOException(title + ": " + e.getMessage() + "; see " + processes.log("*"), e);
        }
    }

    void measure(long millis) throws IOException, InterruptedException {
        Duration cpuBefore = processes.cpuTime();
        long startNanos = System.nanoTime();
        long events = run(millis);
        perSecond.add(events * 1e9 / (System.nanoTime() - startNanos));
        Thread.sleep(AFTERMATH_MILLIS);
        cpuMicros.add(processes.cpuTime().minus(cpuBefore).toNanos() / 1e3 / events);
    }

    void report(Report report) {
        report.figure(title, perSecond, "events/s", "");
        report.figure(title + ", CPU", cpuMicros, "us each", "on three nodes together");
    }
}
