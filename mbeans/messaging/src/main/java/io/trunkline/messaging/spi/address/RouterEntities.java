package io.trunkline.messaging.spi.address;

import java.util.List;
import java.util.Map;

/**
 * The router's management, behind JMX, the command line and {@code $management} alike. It checks no rights. Every method
 * may wait for the core thread or the disk, so no lane calls it.
 *
 * <p>A result has all of {@link EntityType#attributeNames()} in order, each a {@code String}, {@code Long} or {@code
 * Boolean}; text that does not apply is empty. Numbers and booleans may be given as text.
 *
 * <p>A bad request throws {@link IllegalArgumentException}, an unknown name {@link java.util.NoSuchElementException}, and
 * a conflict, such as a name or a port that is taken, {@link IllegalStateException}. If a change cannot be stored, it is
 * not made and throws {@link java.io.UncheckedIOException}.
 */
public interface RouterEntities {
    /** Without a {@code name}, it is named after its pattern, or its host and port. */
    Map<String, Object> create(EntityType type, Map<String, ?> attributes);

    Map<String, Object> read(EntityType type, String name);

    /** Changes the attributes that are given, and keeps the others. */
    Map<String, Object> update(EntityType type, String name, Map<String, ?> attributes);

    void delete(EntityType type, String name);

    /** All of a type, by name. */
    List<Map<String, Object>> query(EntityType type);

    /** Runs the watcher after each create, update and delete, on the thread that made it. */
    void watch(Runnable watcher);
}
