package io.trunkline.management.internal.metrics;

import io.prometheus.metrics.model.snapshots.Labels;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.management.internal.guard.TemporaryNames;
import io.trunkline.management.internal.jmx.MBeanReader;
import io.trunkline.management.internal.metrics.MetricSamples.Metric;
import io.trunkline.management.spi.health.NodeReadiness;
import io.trunkline.management.spi.log.LoggingMXBean;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** Takes one scrape's figures from the MBeans. Whatever is not deployed has none. */
record NodeMetrics(MBeanReader mbeans, NodeReadiness readiness) {
    private static final String NODE = "trunkline:type=Node";
    private static final String REPLICATION = "trunkline:type=Replication";
    private static final String STORES = "trunkline:type=StoreMetrics";

    MetricSamples read(boolean withStores) {
        var samples = new MetricSamples();
        readNode(samples);
        for (ObjectName stack : mbeans.ofMultiplexers("type=Stack,name=*")) {
            read(samples, stack, MetricNames.STACK, Labels.of("domain", stack.getDomain(), "stack", name(stack)));
        }
        for (ObjectName service : mbeans.ofMultiplexers("type=Service,stack=*,name=*")) {
            String stack = ObjectNames.key(service, "stack");
            Labels labels = Labels.of("domain", service.getDomain(), "stack", stack, "service", name(service));
            read(samples, service, MetricNames.SERVICE, labels);
        }
        readOne(samples, "trunkline:type=Broker", MetricNames.BROKER);
        readOne(samples, "trunkline:type=Access", MetricNames.ACCESS);
        readOne(samples, "trunkline:type=Router", MetricNames.ROUTER);
        for (ObjectName listener : mbeans.names("trunkline:type=Listener,name=*")) {
            read(samples, listener, MetricNames.LISTENER, Labels.of("listener", name(listener)));
        }
        for (ObjectName connector : mbeans.names("trunkline:type=Connector,name=*")) {
            samples.add(MetricNames.CONNECTOR, Labels.of("connector", name(connector)), isIn(connector, "connected"));
        }
        readReplication(samples);
        readOne(samples, "trunkline:type=Coordination", MetricNames.COORDINATION);
        for (ObjectName singleton : mbeans.names("trunkline:type=Singleton,name=*")) {
            read(samples, singleton, MetricNames.SINGLETON, Labels.of("singleton", name(singleton)));
        }
        readAlarms(samples);
        if (withStores) {
            readStores(samples);
        }
        return samples;
    }

    private void readNode(MetricSamples samples) {
        Labels identity = Labels.of(
                "node", mbeans.text(NODE, "Name"),
                "version", mbeans.text(NODE, "Version"),
                "role", mbeans.text(NODE, "Role").toLowerCase(Locale.ROOT));
        samples.add(MetricNames.NODE, identity, 1);
        samples.add(MetricNames.READY, Labels.EMPTY, readiness.problems().isEmpty());
        readOne(samples, LoggingMXBean.NAME, MetricNames.LOGGING);
        for (ObjectName deployment : mbeans.names("trunkline:type=Deployment,name=*")) {
            samples.add(MetricNames.DEPLOYMENT, Labels.of("deployment", name(deployment)), isIn(deployment, "STARTED"));
        }
    }

    private void readReplication(MetricSamples samples) {
        for (ObjectName replication : mbeans.names(REPLICATION)) {
            if (!isIn(replication, "OFF")) {
                read(samples, replication, MetricNames.REPLICATION, Labels.EMPTY);
                boolean leads = mbeans.text(REPLICATION, "Leader").equals(mbeans.text(NODE, "Name"));
                samples.add(MetricNames.LEADER, Labels.EMPTY, leads);
                for (CompositeData replica : mbeans.rows(replication, "Replicas")) {
                    samples.add(MetricNames.REPLICA, Labels.of("replica", item(replica, "name")), replica);
                }
            }
        }
    }

    private void readAlarms(MetricSamples samples) {
        for (ObjectName alarms : mbeans.names("trunkline:type=Alarms")) {
            mbeans.rows(alarms, "Active").stream()
                    .collect(Collectors.groupingBy(alarm -> item(alarm, "kind"), Collectors.counting()))
                    .forEach((kind, count) -> samples.add(MetricNames.ALARMS, Labels.of("alarm", kind), count));
        }
    }

    private void readStores(MetricSamples samples) {
        // The library sorts each metric's samples, which is quick when they are in order already.
        mbeans.call(STORES, "readStores").stream()
                .filter(row -> !TemporaryNames.occurIn(item(row, "name")))
                .map(row -> Map.entry(Labels.of("kind", item(row, "kind"), "store", item(row, "name")), row))
                .sorted(Map.Entry.comparingByKey())
                .forEach(store -> samples.add(MetricNames.STORE, store.getKey(), store.getValue()));
        for (CompositeData row : mbeans.call(STORES, "readSubscriptions")) {
            if (Stream.of("channel", "client", "name").anyMatch(key -> TemporaryNames.occurIn(item(row, key)))) {
                continue;
            }
            Labels labels = Labels.of(
                    "store", item(row, "channel"),
                    "client", item(row, "client"),
                    "subscription", item(row, "name"),
                    "durable", item(row, "durable"));
            samples.add(MetricNames.SUBSCRIPTION, labels, row);
        }
    }

    private void readOne(MetricSamples samples, String mbean, List<Metric> metrics) {
        mbeans.names(mbean).forEach(name -> read(samples, name, metrics, Labels.EMPTY));
    }

    private void read(MetricSamples samples, ObjectName mbean, List<Metric> metrics, Labels labels) {
        for (Metric metric : metrics) {
            mbeans.attribute(mbean, metric.source()).ifPresent(value -> samples.add(metric, labels, value));
        }
    }

    private boolean isIn(ObjectName mbean, String state) {
        return mbeans.attribute(mbean, "State").equals(Optional.of(state));
    }

    private static String name(ObjectName mbean) {
        return ObjectNames.key(mbean, "name");
    }

    private static String item(CompositeData row, String item) {
        return String.valueOf(row.get(item));
    }
}
