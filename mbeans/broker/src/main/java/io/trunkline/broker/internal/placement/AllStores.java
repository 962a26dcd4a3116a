package io.trunkline.broker.internal.placement;

import static io.trunkline.broker.spi.model.StoreSettings.DEAD_SUFFIX;

import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.spi.admin.Placement;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A node's local stores and the clustered ones, which share one space of names with the other nodes' local stores. A local store hides a clustered one. */
public record AllStores(StoreCatalog local, StoreAdmin localAdmin, ClusteredStores cluster, StoreOwnership ownership) {
    private static final System.Logger LOG = System.getLogger(AllStores.class.getName());

    public Stream<StoreSettings> all() {
        return Stream.concat(
                local.all().stream().map(Store::settings),
                cluster.mirror().all().stream()
                        .filter(it -> local.find(it.name()).isEmpty()));
    }

    /** By name. Clustered stores are left out while there is no leader. */
    public Map<String, StoreFigures> figuresOf(List<String> names) {
        Map<String, StoreFigures> figures = new HashMap<>(localAdmin.figuresOf(names));
        List<String> clustered = names.stream().filter(this::isClustered).toList();
        if (!clustered.isEmpty()) {
            figures.putAll(fromLeader(leader -> leader.figuresOf(clustered), Map.of()));
        }
        return figures;
    }

    /** Without waiting for a leader. */
    public <T> T fromLeader(Function<StoreAdmin, T> question, T without) {
        try {
            return cluster.isWanted() && cluster.problem().isEmpty() ? question.apply(cluster.admin()) : without;
        } catch (IllegalStateException e) {
            LOG.log(Level.DEBUG, () -> "the leader gave no figures: " + e.getMessage());
            return without;
        }
    }

    public Optional<StoreSettings> find(String name) {
        return local.find(name).map(Store::settings).or(() -> cluster.mirror().find(name));
    }

    /** In order. */
    public List<String> names(Kind kind) {
        return all().filter(it -> it.kind() == kind)
                .map(StoreSettings::name)
                .sorted()
                .toList();
    }

    public boolean isLocal(String name) {
        return local.find(name).isPresent();
    }

    public boolean isClustered(String name) {
        return local.find(name).isEmpty() && cluster.mirror().find(name).isPresent();
    }

    /** On a node that belongs to a group, a name that no store has yet goes there too, unless it is a temporary one or belongs beside a local store. */
    public boolean goesToCluster(String name) {
        return isClustered(name)
                || (cluster.isWanted()
                        && !isLocal(name)
                        && !isLocal(source(name))
                        && !name.startsWith(AddressSpace.DYNAMIC_PREFIX));
    }

    /**
     * The name, and then those whose node a new store of this name must be on: a store and its default dead-letter queue
     * belong together.
     */
    List<String> withRelatives(String name, boolean withDeadStore) {
        List<String> names = Stream.of(name, source(name), withDeadStore ? name + DEAD_SUFFIX : name)
                .distinct()
                .toList();
        return names.stream().anyMatch(it -> find(it).isPresent()) ? List.of(name) : names;
    }

    /** Another node's store of this name, unless this node has or reaches one itself. It does not wait for other nodes. */
    public Optional<Owner> otherOwner(String name) {
        return find(name).isPresent()
                ? Optional.empty()
                : Answers.await(ownership.directory().known(List.of(name)));
    }

    /** For an operator who asks this node about another node's store. */
    public Optional<String> whereElse(String name) {
        return otherOwner(name).map(owner -> owner.describe() + (owner.reachable() ? "; ask that node" : ""));
    }

    /** For the store of this name. */
    public StoreAdmin admin(String name) {
        return admin(isClustered(name));
    }

    public StoreAdmin admin(boolean clustered) {
        return clustered ? cluster.admin() : localAdmin;
    }

    /** Whether a store that is created or declared with these settings is a clustered one. */
    boolean choosesCluster(StoreSettings settings, Placement placement) {
        if (placement != Placement.UNSTATED) {
            return placement == Placement.CLUSTERED;
        }
        String name = settings.name();
        if (find(name).isPresent()) {
            return isClustered(name);
        }
        return cluster.isWanted() && settings.mayBeOnDisk() && !isLocal(settings.deadStore()) && !isLocal(source(name));
    }

    /** {@code NAME} for {@code NAME/dead}, which belongs beside it. Any other name stays as it is. */
    private static String source(String name) {
        return name.endsWith(DEAD_SUFFIX) ? name.substring(0, name.length() - DEAD_SUFFIX.length()) : name;
    }

    /** Chooses the store's side, and makes sure that no other node has its name. */
    public void create(Kind kind, String name, StoreSpec spec) {
        StoreSettings settings = spec.applyToDefaults(kind, name);
        boolean clustered = choosesCluster(settings, spec.placement());
        check(settings, clustered);
        checkDefaultDeadStore(settings, clustered);
        List<String> names =
                withRelatives(name, !clustered || settings.deadStore().isEmpty());
        boolean isNew = find(name).isEmpty();
        boolean claims = isNew && !clustered;
        try {
            if (isNew) {
                refuseIfOwned(claims ? ownership.claim(names) : ownership.locate(names), settings, clustered);
            }
            admin(clustered).create(kind, name, spec);
        } finally {
            if (claims) {
                ownership.endClaim(name);
            }
        }
    }

    private static void refuseIfOwned(
            CompletableFuture<Optional<Owner>> other, StoreSettings settings, boolean clustered) {
        Answers.await(other).ifPresent(owner -> {
            String remedy = owner.store().equals(settings.name())
                    ? "; use it through any node, delete it there, or choose another name"
                    : clustered
                            ? "; empty and delete that first, or choose another name"
                            : "; create it on that node, or choose another name";
            throw new IllegalStateException(settings.label() + " cannot be created, because " + owner.describe()
                    + (owner.reachable() ? remedy : ""));
        });
    }

    public void update(StoreSettings store, StoreSpec spec) {
        boolean clustered = isClustered(store.name());
        check(spec.applyTo(store), clustered);
        admin(clustered).update(store.name(), spec);
    }

    public void delete(Kind kind, String name) {
        whereElse(name).ifPresent(place -> {
            throw new IllegalArgumentException(place);
        });
        admin(name).delete(kind, name);
    }

    /**
     * Runs a descriptor's step. For a clustered store that waits, if it must, until there is a leader. It goes ahead even if
     * another node has the name, since a descriptor on every node may mean a store on each; the directory reports that.
     */
    public void declare(StoreSettings settings, boolean clustered, Consumer<StoreAdmin> step) {
        check(settings, clustered);
        if (clustered) {
            cluster.whenLed(settings.label(), step);
        } else {
            // Until a leader has answered, a clustered store that exists would look new, so only this side is checked.
            checkDefaultDeadStore(settings, false);
            step.accept(admin(false));
        }
    }

    /** Refuses what would put one name, or a store and its dead-letter queue, on both sides. */
    private void check(StoreSettings settings, boolean clustered) {
        String label = settings.label();
        if (clustered && !cluster.isWanted()) {
            throw new IllegalStateException(
                    label + " cannot be clustered, since this node knows no voters; start the nodes with --voters");
        }
        if (clustered && !settings.mayBeOnDisk()) {
            throw new IllegalArgumentException(label + " cannot be clustered with the type "
                    + StoreSettings.word(settings.type()) + "; use persistent or mixed");
        }
        if (isOnOtherSide(settings.name(), clustered)) {
            throw new IllegalStateException("'" + settings.name() + "' exists already as a " + side(!clustered)
                    + " store, and cannot become a " + side(clustered) + " one; delete it, or choose another name");
        }

        if (isOnOtherSide(settings.deadStore(), clustered)) {
            throw new IllegalArgumentException(label + " is " + side(clustered) + ", and its dead-letter queue '"
                    + settings.deadStore() + "' is " + side(!clustered) + "; choose a " + side(clustered) + " one"
                    + (clustered ? "" : ", which --local or Clustered = false makes"));
        }
    }

    private void checkDefaultDeadStore(StoreSettings settings, boolean clustered) {
        String name = settings.name() + DEAD_SUFFIX;
        if (settings.deadStore().isEmpty() && find(settings.name()).isEmpty() && isOnOtherSide(name, clustered)) {
            throw new IllegalStateException(settings.label() + " cannot be " + side(clustered)
                    + ", because its dead-letter queue '" + name + "' exists as a " + side(!clustered)
                    + " store; empty and delete that, or choose another dead-letter queue");
        }
    }

    private boolean isOnOtherSide(String name, boolean clustered) {
        return find(name).isPresent() && isClustered(name) != clustered;
    }

    private static String side(boolean clustered) {
        return clustered ? "clustered" : "local";
    }
}
