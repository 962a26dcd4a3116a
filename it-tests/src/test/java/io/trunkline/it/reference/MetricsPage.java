package io.trunkline.it.reference;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.trunkline.management.internal.metrics.FullScrape;
import io.trunkline.management.internal.metrics.FullScrape.Family;
import java.util.LinkedHashMap;
import java.util.List;

/** Writes metrics.md from a scrape that has every metric. */
final class MetricsPage {
    /** The product has no text for a kind of alarm, so it is here. */
    record Alarm(String kind, String raised, String cleared) {}

    static final List<Alarm> ALARMS = List.of(
            new Alarm(
                    "full",
                    "A store has reached its capacity or its max-bytes. A channel that drops its oldest message is meant"
                            + " to be full, and never raises this alarm.",
                    "the store is less than 90% full"),
            new Alarm(
                    "nearly-full",
                    "A store that can raise `full` has reached `NearlyFullPercent` of its limit.",
                    "the store is full, or has fallen a tenth below that mark"),
            new Alarm(
                    "blocked",
                    "Messages have waited for room in a store at every check for 10 seconds.",
                    "no message waits"),
            new Alarm(
                    "unconsumed",
                    "A queue has had messages and no consumer for `UnconsumedMillis`.",
                    "the queue has a consumer, or is empty"),
            new Alarm("refusing", "A store has rejected a message.", "the store has rejected none for a minute"),
            new Alarm(
                    "losing",
                    "A store has given up a message or closed a slow subscriber. A message counts if it passed the"
                            + " delivery limit, was dropped by a full queue, or found no room in the dead-letter queue.",
                    "none of this has happened for a minute"),
            new Alarm(
                    "dead-events-waiting",
                    "A store cannot move messages to its dead-letter queue.",
                    "the messages have been moved"),
            new Alarm(
                    "damaged",
                    "A store has found a damaged message on disk, and has set it aside.",
                    "the store has found none for a day"),
            new Alarm(
                    "journal",
                    "The journal rejects messages, for example because the disk is full. This alarm is about the whole"
                            + " broker, so it names no store.",
                    "the journal accepts messages again"));

    private MetricsPage() {}

    static String render() {
        Markdown page = new Markdown()
                .block("# Metrics and alarms")
                .block("""
                A node serves these metrics at `/metrics`, beside the Prometheus client's usual `jvm_` and `process_` metrics.
                [Monitoring](monitoring.md) shows how to scrape them. A part of the node that is not running has no metrics.
                For example, the `replication_` and `replica_` metrics are absent while replication is off.
                """)
                .block("""
                `/metrics?stores=false` leaves out the `store_` and `subscription_` metrics. Temporary stores never have
                metrics, and a store that does not answer in time is missing from that scrape.
                """)
                .block("""
                Every node reports the leader's figures for a clustered store, so take the `max` over the nodes, not the `sum`.
                Those figures are missing while no leader can be reached.
                """);
        FullScrape.families().stream()
                .collect(groupingBy(family -> family.name().split("_", -1)[1], LinkedHashMap::new, toList()))
                .forEach((prefix, families) -> page.block("## `trunkline_" + prefix + "`")
                        .table(
                                "Metric | Type | Labels | Help",
                                families.stream().map(MetricsPage::row).toList()));
        return page.block("## Alarms")
                .block("""
                        The broker checks its stores every 2 seconds. The attribute `Active` of
                        [`trunkline:type=Alarms`](mbeans.md#alarms) lists the alarms that are raised, and the metric
                        `trunkline_alarms` counts them. The MBean sends the notifications `trunkline.alarm.raised.KIND` and
                        `trunkline.alarm.cleared.KIND`, with the store's name as the user data. The node also logs every alarm
                        except `unconsumed` as a warning.
                        """)
                .lines(ALARMS.stream()
                        .map(it -> "- `%s`: %s The alarm is cleared when %s."
                                .formatted(it.kind(), it.raised(), it.cleared()))
                        .toList())
                .block("""
                        You can set two thresholds on the MBean while the broker runs, or with system properties at its start.
                        An `UnconsumedMillis` of 0 turns the `unconsumed` alarm off.
                        """)
                .table(
                        "Attribute | System property | Default",
                        List.of(
                                Markdown.row("`NearlyFullPercent`", "`trunkline.alarm.nearly.full.percent`", "90"),
                                Markdown.row("`UnconsumedMillis`", "`trunkline.alarm.unconsumed.millis`", "60000")))
                .toString();
    }

    private static String row(Family family) {
        return Markdown.row(
                "`" + family.name() + "`",
                family.type(),
                family.labels().stream().map(label -> "`" + label + "`").collect(joining(", ")),
                Markdown.sentence(family.help()));
    }
}
