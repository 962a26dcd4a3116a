package io.trunkline.management.internal.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Label;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.trunkline.management.internal.jmx.MBeanReader;
import io.trunkline.management.internal.metrics.MetricSamples.Metric;
import io.trunkline.management.spi.health.NodeHealth;
import io.trunkline.management.spi.health.NodeReadiness;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** Runs the node's own scrape against a server that has one of every MBean, to learn each metric's type and labels. */
public final class FullScrape {
    public record Family(String name, String type, List<String> labels, String help) {}

    private FullScrape() {}

    public static List<Family> families() {
        CompositeData[] rows = {
            stub(
                    CompositeData.class,
                    (row, method, arguments) -> method.getName().equals("get") ? (Object) 1 : true)
        };
        MBeanServer server = stub(MBeanServer.class, (self, method, arguments) -> switch (method.getName()) {
            case "queryNames" -> Set.of(new ObjectName(arguments[0].toString().replace('*', 'x')));
            case "getDomains" -> new String[] {"jgroups.mux"};
            case "invoke" -> rows;
            case "getAttribute" -> Set.of("Active", "Replicas").contains(arguments[1]) ? rows : "x";
            default -> throw new UnsupportedOperationException(method.getName());
        });
        return new NodeMetrics(new MBeanReader(server), new NodeReadiness(server, () -> NodeHealth.STARTING))
                .read(true)
                .snapshots()
                .map(FullScrape::family)
                .sorted(Comparator.comparing(Family::name))
                .toList();
    }

    /** The names in {@link MetricNames}, all of which the scrape must have. */
    public static List<String> declaredNames() throws IllegalAccessException {
        List<String> names = new ArrayList<>();
        for (Field field : MetricNames.class.getDeclaredFields()) {
            field.setAccessible(true);
            for (Object item : field.get(null) instanceof List<?> table ? table : List.of(field.get(null))) {
                if (item instanceof Metric metric) {
                    names.add("trunkline_" + metric.name());
                }
            }
        }
        return names;
    }

    private static Family family(MetricSnapshot snapshot) {
        boolean counter = snapshot instanceof CounterSnapshot;
        String suffix = counter ? "_total" : snapshot instanceof InfoSnapshot ? "_info" : "";
        return new Family(
                snapshot.getMetadata().getPrometheusName() + suffix,
                counter ? "counter" : "gauge",
                snapshot.getDataPoints().get(0).getLabels().stream()
                        .map(Label::getName)
                        .toList(),
                snapshot.getMetadata().getHelp());
    }

    private static <T> T stub(Class<T> type, InvocationHandler answers) {
        return type.cast(Proxy.newProxyInstance(FullScrape.class.getClassLoader(), new Class<?>[] {type}, answers));
    }
}
