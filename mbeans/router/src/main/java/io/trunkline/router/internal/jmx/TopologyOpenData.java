package io.trunkline.router.internal.jmx;

import io.trunkline.router.internal.topology.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/** The connections between routers, as a console draws them. */
public final class TopologyOpenData {
    private static final String[] ITEMS = {"from", "to", "cost"};

    private TopologyOpenData() {}

    /** Each once, as routing counts it: claimed by both its ends, at the higher of their costs. */
    public static CompositeData[] of(Routes routes) {
        try {
            var types = new OpenType<?>[] {SimpleType.STRING, SimpleType.STRING, SimpleType.INTEGER};
            var shape = new CompositeType("edge", "A connection between two routers", ITEMS, ITEMS, types);
            List<CompositeData> edges = new ArrayList<>();
            for (String from : new TreeSet<>(routes.reachable())) {
                for (var to : new TreeMap<>(routes.neighbours(from))
                        .tailMap(from, false)
                        .entrySet()) {
                    Integer back = routes.neighbours(to.getKey()).get(from);
                    if (back != null) {
                        Object[] values = {from, to.getKey(), Math.max(back, to.getValue())};
                        edges.add(new CompositeDataSupport(shape, ITEMS, values));
                    }
                }
            }
            return edges.toArray(CompositeData[]::new);
        } catch (OpenDataException e) {
            throw new IllegalStateException("an edge has no open type", e);
        }
    }
}
