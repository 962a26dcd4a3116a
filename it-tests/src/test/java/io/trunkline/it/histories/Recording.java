package io.trunkline.it.histories;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.trunkline.it.histories.Call.Outcome;
import io.trunkline.it.histories.LeaseChecker.Hold;
import io.trunkline.it.histories.SequenceChecker.Applied;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The histories of all processes, read from their files while these grow. */
public final class Recording {
    private final Path directory;
    private final Map<Path, Long> bytesRead = new HashMap<>();
    private final Map<String, Call> calls = new LinkedHashMap<>();
    private final Map<String, Hold> holds = new HashMap<>();
    private final List<Applied> applied = new ArrayList<>();
    private final List<String> complaints = new ArrayList<>();

    /** By node and then by kind of object or by lease. */
    private final Map<List<String>, Long> progressNanos = new HashMap<>();

    private final Set<String> processesWithState = new HashSet<>();
    private int snapshotsInstalled;
    private int catchUps;

    public Recording(Path directory) {
        this.directory = directory;
    }

    /** Reads the whole lines that have been added. */
    public synchronized void update() throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.history")) {
            for (Path file : files) {
                try (InputStream in = Files.newInputStream(file)) {
                    in.skipNBytes(bytesRead.getOrDefault(file, 0L));
                    var added = new String(in.readAllBytes(), ISO_8859_1);
                    String whole = added.substring(0, added.lastIndexOf('\n') + 1);
                    bytesRead.merge(file, (long) whole.length(), Long::sum);
                    String process = file.getFileName().toString().replace(".history", "");
                    whole.lines().forEach(line -> add(process, line));
                }
            }
        }
    }

    private void add(String process, String line) {
        List<String> all = List.of(line.split("\t", -1));
        long nanos = Long.parseLong(all.get(0));
        List<String> fields = all.subList(2, all.size());
        String id = process + " " + fields.get(0);
        switch (all.get(1)) {
            case "call" -> {
                List<String> arguments = fields.subList(3, fields.size());
                calls.put(
                        id,
                        new Call(
                                process,
                                fields.get(1),
                                fields.get(2),
                                arguments,
                                nanos,
                                Long.MAX_VALUE,
                                Outcome.UNKNOWN,
                                ""));
            }
            case "accepted" -> {
                Call call = calls.get(id).answered(nanos, Outcome.ACCEPTED, fields.get(1));
                calls.put(id, call);
                if (!call.isRead()) {
                    progress(process, call.kind(), call.startNanos());
                }
            }
            case "refused" -> calls.put(id, calls.get(id).answered(nanos, Outcome.REFUSED, ""));
            case "unknown" -> {
                // So it has been since its start.
            }
            case "applied" ->
                applied.add(new Applied(
                        process, nanos, Long.parseLong(fields.get(0)), fields.get(1), Long.parseLong(fields.get(2))));
            case "installed" -> {
                snapshotsInstalled += Long.parseLong(fields.get(0)) > 0 ? 1 : 0;
                catchUps += processesWithState.add(process) ? 0 : 1;
            }
            case "granted" ->
                holds.put(fields.get(1), Hold.untrusted(fields.get(0), fields.get(1), Long.parseLong(fields.get(2))));
            case "trusted" -> {
                holds.put(fields.get(1), holds.get(fields.get(1)).trustedAt(nanos));
                progress(process, fields.get(0), nanos);
            }
            case "complaint" -> complaints.add(process + ": " + fields.get(0));
            default -> throw new IllegalArgumentException(process + " has written: " + line);
        }
    }

    private void progress(String process, String subject, long nanos) {
        progressNanos.merge(List.of(process.substring(0, process.indexOf('-')), subject), nanos, Math::max);
    }

    /** Whether the node has begun an accepted write to this kind of object, or has trusted this lease, since that time. */
    public synchronized boolean hasProgressed(String node, String kindOrLease, long sinceNanos) {
        return progressNanos.getOrDefault(List.of(node, kindOrLease), Long.MIN_VALUE) > sinceNanos;
    }

    public synchronized List<Call> calls(String kind) {
        return calls.values().stream().filter(call -> call.kind().equals(kind)).toList();
    }

    public synchronized List<String> complaints() {
        return List.copyOf(complaints);
    }

    /** Not counting the empty one with which the sequence begins. */
    public synchronized int snapshotsInstalled() {
        return snapshotsInstalled;
    }

    /** How often a running host of the sequence had fallen behind the log's beginning. */
    public synchronized int catchUpsBySnapshot() {
        return catchUps;
    }

    /** The highest position that any host of the sequence has applied. */
    public synchronized long sequenceLength() {
        return applied.stream().mapToLong(Applied::position).max().orElse(0);
    }

    /** Runs every checker, and returns the first few violations that each has found. */
    public synchronized List<String> violations(long stockLeft) {
        return Stream.of(
                        complaints,
                        LinearizabilityChecker.check(calls("counter")),
                        LinearizabilityChecker.check(calls("map")),
                        StockChecker.check(calls("stock"), stockLeft),
                        SequenceChecker.check(calls("sequence"), applied),
                        LeaseChecker.check(holds.values()))
                .flatMap(found -> found.stream().limit(5))
                .toList();
    }

    public synchronized String summary() {
        return "calls %s; holds %s; %d snapshots installed, %d of them by running hosts"
                .formatted(
                        calls.values().stream()
                                .collect(groupingBy(
                                        Call::kind, TreeMap::new, groupingBy(Call::outcome, TreeMap::new, counting()))),
                        holds.values().stream().collect(groupingBy(Hold::lease, TreeMap::new, counting())),
                        snapshotsInstalled,
                        catchUps);
    }
}
