package io.trunkline.router.internal.admin;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.core.CoreThread;
import io.trunkline.router.internal.core.RouterCore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one implementation of the router's entities. A change is checked, stored, and only then takes effect. */
public final class EntityAdmin implements RouterEntities {
    private static final int MOST_ADDRESSES = 200_000;

    /** Of each other type. */
    private static final int MOST_OTHERS = 1_000;

    private final CoreThread core;
    private final ListenerPorts ports;
    private final EntityActivator activator;
    private final @Nullable RouterConfFile file;
    private final Map<EntityType, Map<String, EntityDefinition>> definitions = new EnumMap<>(EntityType.class);

    /** The address entities by their canonical patterns. */
    private final Map<String, EntityDefinition> patterns = new HashMap<>();

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    /** Without a file, nothing outlives the router. */
    public EntityAdmin(CoreThread core, @Nullable Path path) {
        this.core = core;
        ports = new ListenerPorts(core);
        activator = new EntityActivator(core, ports);
        file = path == null ? null : new RouterConfFile(path);
        try {
            Optional<List<EntityDefinition>> stored = file == null ? Optional.empty() : file.read();
            stored.orElseGet(EntityAdmin::defaults).forEach(definition -> record(null, definition));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static List<EntityDefinition> defaults() {
        return Treatment.forUsers().stream()
                .map(it ->
                        EntityDefinition.of(EntityType.ADDRESS, Map.of("prefix", it.label(), "treatment", it.label())))
                .toList();
    }

    private Map<String, EntityDefinition> all(EntityType type) {
        return definitions.computeIfAbsent(type, unused -> new TreeMap<>());
    }

    /** Returns where other routers reach this one, with port 0 if they cannot. */
    public synchronized Endpoint plug(RouterTransport network) {
        if (activator.network() != null) {
            throw new IllegalStateException("the router has a network already; deploy only one");
        }
        activator.plug(
                network,
                all(EntityType.LISTENER).values(),
                all(EntityType.CONNECTOR).values());
        return new Endpoint(network.routerEndpoint().host(), ports.boundPort(ListenerPorts.OWN));
    }

    public synchronized void unplug() {
        if (activator.network() != null) {
            activator.unplug();
        }
    }

    public Runnable declareListener(Endpoint endpoint) {
        return ports.declare(endpoint);
    }

    @Override
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    @Override
    public Map<String, Object> create(EntityType type, Map<String, ?> attributes) {
        return told(add(type, attributes));
    }

    private synchronized Map<String, Object> add(EntityType type, Map<String, ?> attributes) {
        Map<String, Object> given = new HashMap<>(attributes);
        RouterTransport network = activator.network();
        if (type == EntityType.LISTENER) {
            given.putIfAbsent(
                    "host",
                    network == null ? "127.0.0.1" : network.routerEndpoint().host());
        }
        EntityDefinition created = EntityDefinition.of(type, given);
        if (all(type).containsKey(created.name()) || (type == EntityType.LISTENER && isFixed(created.name()))) {
            throw new IllegalStateException("the " + created + " exists already; update it, or choose another name");
        }
        int most = type == EntityType.ADDRESS ? MOST_ADDRESSES : MOST_OTHERS;
        if (all(type).size() >= most) {
            throw new IllegalStateException(
                    "there are " + most + " of the type " + type.label() + ", which is the most");
        }
        change(null, created);
        return activator.row(created);
    }

    @Override
    public Map<String, Object> update(EntityType type, String name, Map<String, ?> attributes) {
        return told(replace(type, name, attributes));
    }

    private synchronized Map<String, Object> replace(EntityType type, String name, Map<String, ?> attributes) {
        EntityDefinition before = find(type, name);
        EntityDefinition after = before.with(attributes);
        change(before, after);
        return activator.row(after);
    }

    @Override
    public void delete(EntityType type, String name) {
        synchronized (this) {
            change(find(type, name), null);
        }
        watchers.forEach(Runnable::run);
    }

    private Map<String, Object> told(Map<String, Object> row) {
        watchers.forEach(Runnable::run);
        return row;
    }

    private EntityDefinition find(EntityType type, String name) {
        EntityDefinition.requireConfigurable(type);
        EntityDefinition found = lookUp(type, name);
        if (found != null) {
            return found;
        }
        if (type == EntityType.LISTENER && isFixed(name)) {
            throw new IllegalStateException("the listener '" + name + "' comes from a descriptor; change it there");
        }
        throw missing(type, name);
    }

    /** What was created as {@code news/} is found so too, although it is named {@code news/#}. */
    private @Nullable EntityDefinition lookUp(EntityType type, String name) {
        EntityDefinition found = all(type).get(name);
        return found == null && name.endsWith("/") ? all(type).get(name + "#") : found;
    }

    private boolean isFixed(String listener) {
        return listener.equals(ListenerPorts.OWN)
                || ports.declaredRows().anyMatch(row -> listener.equals(row.get("name")));
    }

    private static NoSuchElementException missing(EntityType type, String name) {
        return new NoSuchElementException("no " + type.label() + " is named '" + name + "'");
    }

    private void change(@Nullable EntityDefinition before, @Nullable EntityDefinition after) {
        EntityDefinition either = requireNonNull(after == null ? before : after);
        checkReferences(either, after != null);
        activator.prepare(before, after);
        try {
            if (file != null) {
                int count = definitions.values().stream().mapToInt(Map::size).sum();
                file.write(either, after == null, count, () -> definitions.values().stream()
                        .flatMap(named -> named.values().stream()));
            }
        } catch (IOException e) {
            activator.prepare(after, before);
            throw new UncheckedIOException(
                    "cannot write " + file + ": " + e.getMessage()
                            + "; the change is not in effect, but the next start may find it in the file",
                    e);
        }
        record(before, after);
    }

    private void checkReferences(EntityDefinition changed, boolean stays) {
        if (changed.type() == EntityType.ADDRESS && stays) {
            EntityDefinition rival = patterns.get(changed.pattern());
            if (rival != null && !rival.name().equals(changed.name())) {
                throw new IllegalStateException("the " + rival + " has this pattern already; update that one");
            }
        } else if (changed.type() == EntityType.LINK_ROUTE
                && stays
                && !changed.text("connector").isEmpty()) {
            EntityDefinition connector = all(EntityType.CONNECTOR).get(changed.text("connector"));
            if (connector == null || !connector.hasRole("broker")) {
                throw new IllegalArgumentException("no connector with the role broker is named '"
                        + changed.text("connector") + "'; create it first");
            }
        } else if (changed.type() == EntityType.CONNECTOR && !(stays && changed.hasRole("broker"))) {
            for (EntityDefinition route : all(EntityType.LINK_ROUTE).values()) {
                if (route.text("connector").equals(changed.name())) {
                    throw new IllegalStateException(
                            "the " + route + " uses the " + changed + "; delete that route first");
                }
            }
        }
    }

    private void record(@Nullable EntityDefinition before, @Nullable EntityDefinition after) {
        if (before != null) {
            all(before.type()).remove(before.name());
            if (before.type() == EntityType.ADDRESS) {
                patterns.remove(before.pattern());
            }
        }
        if (after != null) {
            all(after.type()).put(after.name(), after);
            if (after.type() == EntityType.ADDRESS) {
                patterns.put(after.pattern(), after);
            }
        }
        activator.apply(before, after);
    }

    @Override
    public synchronized Map<String, Object> read(EntityType type, String name) {
        EntityDefinition found = lookUp(type, name);
        return found != null
                ? activator.row(found)
                : unconfigured(type)
                        .filter(row -> name.equals(row.get("name")))
                        .findFirst()
                        .orElseThrow(() -> missing(type, name));
    }

    @Override
    public synchronized List<Map<String, Object>> query(EntityType type) {
        return Stream.concat(all(type).values().stream().map(activator::row), unconfigured(type))
                .sorted(Comparator.comparing(row -> String.valueOf(row.get("name"))))
                .toList();
    }

    private Stream<Map<String, Object>> unconfigured(EntityType type) {
        return switch (type) {
            case CONNECTION -> core.ask(RouterCore::connectionRows).stream();
            case LINK -> core.ask(tables -> tables.liveEntities().links()).stream();
            case NODE -> core.ask(tables -> tables.liveEntities().nodes()).stream();
            case ROUTE -> core.ask(tables -> tables.liveEntities().routes()).stream();
            case LISTENER ->
                Stream.concat(
                        Stream.ofNullable(activator.network())
                                .map(network -> ports.row(ListenerPorts.own(network), "descriptor")),
                        ports.declaredRows());
            default -> Stream.empty();
        };
    }
}
