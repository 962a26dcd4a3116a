package io.trunkline.management.internal.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** The values of one scrape, by metric. */
final class MetricSamples {
    /**
     * A metric, and the attribute or item that gives its value. A name that ends in {@code _total} is a counter's, and
     * a source that ends in {@code Millis} or {@code Micros} becomes seconds.
     */
    record Metric(String name, String source, String help) {
        double scale() {
            return source.endsWith("Millis") ? 1e3 : source.endsWith("Micros") ? 1e6 : 1;
        }
    }

    /** Keyed by labels, since a store can be deleted and made again while it is being read. */
    private final Map<Metric, Map<Labels, Double>> values = new LinkedHashMap<>();

    /** Takes a number, a boolean, an array for its length, or a problem's text for whether there is one. */
    void add(Metric metric, Labels labels, @Nullable Object value) {
        double number;
        if (value instanceof Number plain) {
            number = plain.doubleValue() / metric.scale();
        } else if (value instanceof Boolean flag) {
            number = flag ? 1 : 0;
        } else if (value instanceof Object[] array) {
            number = array.length;
        } else if (value instanceof String problem) {
            number = problem.isEmpty() ? 0 : 1;
        } else {
            return;
        }
        values.computeIfAbsent(metric, unused -> new LinkedHashMap<>()).put(labels, number);
    }

    void add(List<Metric> metrics, Labels labels, CompositeData row) {
        for (Metric metric : metrics) {
            add(metric, labels, row.containsKey(metric.source()) ? row.get(metric.source()) : null);
        }
    }

    Stream<MetricSnapshot> snapshots() {
        return values.entrySet().stream().map(entry -> snapshot(entry.getKey(), entry.getValue()));
    }

    private static MetricSnapshot snapshot(Metric metric, Map<Labels, Double> points) {
        String name = "trunkline_" + metric.name();
        String base = name.substring(0, name.lastIndexOf('_'));
        if (name.endsWith("_info")) {
            return new InfoSnapshot(
                    new MetricMetadata(base, metric.help()),
                    points.keySet().stream()
                            .map(InfoSnapshot.InfoDataPointSnapshot::new)
                            .toList());
        }
        if (name.endsWith("_total")) {
            return new CounterSnapshot(
                    new MetricMetadata(base, metric.help()),
                    points.entrySet().stream()
                            .map(it -> new CounterDataPointSnapshot(it.getValue(), it.getKey(), null, 0))
                            .toList());
        }
        return new GaugeSnapshot(
                new MetricMetadata(name, metric.help()),
                points.entrySet().stream()
                        .map(it -> new GaugeDataPointSnapshot(it.getValue(), it.getKey(), null))
                        .toList());
    }
}
