package io.trunkline.broker.internal.placement;

import io.trunkline.broker.spi.admin.Placement;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.model.StoreSettings;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The stores that descriptors declare. A store and its dead-letter queue must be on one side, and either may be declared
 * first. So a new store that could be on both sides is made only when its batch starts, or an application uses a store.
 */
public final class Declarations {
    private static final System.Logger LOG = System.getLogger(Declarations.class.getName());

    private record Undecided(StoreSettings settings, Consumer<StoreAdmin> step) {}

    private final AllStores stores;
    private final List<Undecided> undecided = new ArrayList<>();

    /** The batch's stores and their dead-letter queues, in both directions. */
    private final Map<String, List<String>> partners = new HashMap<>();

    public Declarations(AllStores stores) {
        this.stores = stores;
    }

    /** Runs the step that creates the store, as soon as its side is certain. */
    public synchronized void prepare(StoreSettings settings, Placement placement, Consumer<StoreAdmin> step) {
        if (settings.namedDeadStore().isPresent()) {
            partnersOf(settings.name()).add(settings.deadStore());
            partnersOf(settings.deadStore()).add(settings.name());
        }
        boolean clustered = stores.choosesCluster(settings, placement);
        if (clustered && placement == Placement.UNSTATED && !stores.isClustered(settings.name())) {
            undecided.add(new Undecided(settings, step));
        } else {
            stores.declare(settings, clustered, step);
        }
    }

    private List<String> partnersOf(String name) {
        return partners.computeIfAbsent(name, unused -> new ArrayList<>());
    }

    /** Gives the store its settings, and returns whether it is clustered. */
    public synchronized boolean define(StoreSettings settings, Placement placement) {
        decide();
        boolean clustered = stores.choosesCluster(settings, placement);
        stores.declare(settings, clustered, admin -> admin.define(settings));
        return clustered;
    }

    /** Creates the stores that have waited. */
    public synchronized void decide() {
        Set<String> local = tiedToLocalStores();
        for (Undecided store : undecided) {
            StoreSettings settings = store.settings();
            try {
                Placement placement = local.contains(settings.name()) ? Placement.LOCAL : Placement.UNSTATED;
                stores.declare(settings, stores.choosesCluster(settings, placement), store.step());
            } catch (IllegalArgumentException | IllegalStateException e) {
                // Its own start meets the same problem, and fails the right deployment with it.
                LOG.log(Level.DEBUG, () -> settings.label() + " is not created yet: " + e.getMessage());
            }
        }
        undecided.clear();
        partners.clear();
    }

    private Set<String> tiedToLocalStores() {
        Set<String> local = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(
                partners.keySet().stream().filter(stores::isLocal).toList());
        while (!next.isEmpty()) {
            String name = next.remove();
            if (local.add(name)) {
                next.addAll(partnersOf(name));
            }
        }
        return local;
    }
}
