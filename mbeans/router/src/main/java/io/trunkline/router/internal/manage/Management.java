package io.trunkline.router.internal.manage;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.CoreThread;
import io.trunkline.router.internal.address.Treatment;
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
public final class Management implements RouterEntities {
    private static final int MOST_ADDRESSES = 200_000;

    /** Of each other type. */
    private static final int MOST_OTHERS = 1_000;

    private final CoreThread core;
    private final Ports ports;
    private final Effects effects;
    private final @Nullable ConfigurationFile file;
    private final Map<EntityType, Map<String, Definition>> definitions = new EnumMap<>(EntityType.class);

    /** The address entities by their canonical patterns. */
    private final Map<String, Definition> patterns = new HashMap<>();

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    /** Without a file, nothing outlives the router. */
    public Management(CoreThread core, @Nullable Path path) {
        this.core = core;
        ports = new Ports(core);
        effects = new Effects(core, ports);
        file = path == null ? null : new ConfigurationFile(path);
        try {
            Optional<List<Definition>> stored = file == null ? Optional.empty() : file.read();
            stored.orElseGet(Management::defaults).forEach(definition -> record(null, definition));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static List<Definition> defaults() {
        return Treatment.forUsers().stream()
                .map(it -> Definition.of(EntityType.ADDRESS, Map.of("prefix", it.label(), "treatment", it.label())))
                .toList();
    }

    private Map<String, Definition> all(EntityType type) {
        return definitions.computeIfAbsent(type, unused -> new TreeMap<>());
    }

    public synchronized void plug(RouterTransport network) {
        if (effects.network() != null) {
            throw new IllegalStateException("the router has a network already; deploy only one");
        }
        effects.plug(
                network,
                all(EntityType.LISTENER).values(),
                all(EntityType.CONNECTOR).values());
    }

    public synchronized void unplug() {
        if (effects.network() != null) {
            effects.unplug();
        }
    }

    /** Where other routers reach this one, if they can. */
    public synchronized Optional<Endpoint> endpoint() {
        RouterTransport network = effects.network();
        int port = ports.boundPort(Ports.OWN);
        return network == null || port == 0
                ? Optional.empty()
                : Optional.of(new Endpoint(network.routerEndpoint().host(), port));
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
        RouterTransport network = effects.network();
        if (type == EntityType.LISTENER) {
            given.putIfAbsent(
                    "host",
                    network == null ? "127.0.0.1" : network.routerEndpoint().host());
        }
        Definition created = Definition.of(type, given);
        if (all(type).containsKey(created.name()) || (type == EntityType.LISTENER && isFixed(created.name()))) {
            throw new IllegalStateException("the " + created + " exists already; update it, or choose another name");
        }
        int most = type == EntityType.ADDRESS ? MOST_ADDRESSES : MOST_OTHERS;
        if (all(type).size() >= most) {
            throw new IllegalStateException(
                    "there are " + most + " of the type " + type.label() + ", which is the most");
        }
        change(null, created);
        return effects.row(created);
    }

    @Override
    public Map<String, Object> update(EntityType type, String name, Map<String, ?> attributes) {
        Map<String, Object> row;
        synchronized (this) {
            Definition before = find(type, name);
            Definition after = before.with(attributes);
            change(before, after);
            row = effects.row(after);
        }
        return told(row);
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

    private Definition find(EntityType type, String name) {
        if (!type.isConfigurable()) {
            throw new IllegalArgumentException("a " + type.label() + " can only be read and queried");
        }
        Definition found = lookUp(type, name);
        if (found != null) {
            return found;
        }
        if (type == EntityType.LISTENER && isFixed(name)) {
            throw new IllegalStateException("the listener '" + name + "' comes from a descriptor; change it there");
        }
        throw missing(type, name);
    }

    /** What was created as {@code news/} is found so too, although it is named {@code news/#}. */
    private @Nullable Definition lookUp(EntityType type, String name) {
        Definition found = all(type).get(name);
        return found == null && name.endsWith("/") ? all(type).get(name + "#") : found;
    }

    private boolean isFixed(String listener) {
        return listener.equals(Ports.OWN) || ports.declaredRows().anyMatch(row -> listener.equals(row.get("name")));
    }

    private static NoSuchElementException missing(EntityType type, String name) {
        return new NoSuchElementException("no " + type.label() + " is named '" + name + "'");
    }

    private void change(@Nullable Definition before, @Nullable Definition after) {
        Definition either = requireNonNull(after == null ? before : after);
        checkReferences(either, after != null);
        effects.prepare(before, after);
        try {
            if (file != null) {
                int count = definitions.values().stream().mapToInt(Map::size).sum();
                file.write(either, after == null, count, () -> definitions.values().stream()
                        .flatMap(named -> named.values().stream()));
            }
        } catch (IOException e) {
            effects.prepare(after, before);
            throw new UncheckedIOException(
                    "cannot write " + file + ": " + e.getMessage()
                            + "; the change is not in effect, but the next start may find it in the file",
                    e);
        }
        record(before, after);
    }

    private void checkReferences(Definition changed, boolean stays) {
        if (changed.type() == EntityType.ADDRESS && stays) {
            Definition rival = patterns.get(changed.pattern());
            if (rival != null && !rival.name().equals(changed.name())) {
                throw new IllegalStateException("the " + rival + " has this pattern already; update that one");
            }
        } else if (changed.type() == EntityType.LINK_ROUTE
                && stays
                && !changed.text("connector").isEmpty()) {
            Definition connector = all(EntityType.CONNECTOR).get(changed.text("connector"));
            if (connector == null || !connector.hasRole("broker")) {
                throw new IllegalArgumentException("no connector with the role broker is named '"
                        + changed.text("connector") + "'; create it first");
            }
        } else if (changed.type() == EntityType.CONNECTOR && !(stays && changed.hasRole("broker"))) {
            for (Definition route : all(EntityType.LINK_ROUTE).values()) {
                if (route.text("connector").equals(changed.name())) {
                    throw new IllegalStateException(
                            "the " + route + " uses the " + changed + "; delete that route first");
                }
            }
        }
    }

    private void record(@Nullable Definition before, @Nullable Definition after) {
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
        effects.apply(before, after);
    }

    @Override
    public synchronized Map<String, Object> read(EntityType type, String name) {
        Definition found = lookUp(type, name);
        return found != null
                ? effects.row(found)
                : unconfigured(type)
                        .filter(row -> name.equals(row.get("name")))
                        .findFirst()
                        .orElseThrow(() -> missing(type, name));
    }

    @Override
    public synchronized List<Map<String, Object>> query(EntityType type) {
        return Stream.concat(all(type).values().stream().map(effects::row), unconfigured(type))
                .sorted(Comparator.comparing(row -> String.valueOf(row.get("name"))))
                .toList();
    }

    private Stream<Map<String, Object>> unconfigured(EntityType type) {
        return switch (type) {
            case CONNECTION -> core.ask(tables -> tables.inventory().connections()).stream();
            case LINK -> core.ask(tables -> tables.inventory().links()).stream();
            case NODE -> core.ask(tables -> tables.inventory().nodes()).stream();
            case ROUTE -> core.ask(tables -> tables.inventory().routes()).stream();
            case LISTENER ->
                Stream.concat(
                        Stream.ofNullable(effects.network())
                                .map(network -> ports.row(Ports.own(network), "descriptor")),
                        ports.declaredRows());
            default -> Stream.empty();
        };
    }
}
