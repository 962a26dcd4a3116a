package io.trunkline.sample.cache;

import org.jspecify.annotations.Nullable;

/** What a JMX console sees of the cache. */
public interface CacheMBean {
    /** Stores a value on every node, and returns once this node has it. Each string has up to 20,000 characters. */
    void put(String key, String value) throws Exception;

    /** Returns this node's value for the key, or null. */
    @Nullable
    String get(String key);

    /** Returns the number of keys. */
    int getSize();
}
