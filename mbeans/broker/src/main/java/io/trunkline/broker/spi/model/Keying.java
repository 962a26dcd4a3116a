package io.trunkline.broker.spi.model;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A channel's keys, and whether it merges deltas. */
public record Keying(List<Key> keys, boolean merge) {
    public static final Keying NONE = new Keying(List.of(), false);

    private static final int MOST_KEYS = 8;
    private static final int LONGEST_NAME = 255;
    private static final int MOST_DEPTH = 10_000;

    /** An application property, of each of whose values the newest {@code depth} events are kept. */
    public record Key(String name, int depth) {
        public Key {
            if (name.isBlank() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
                throw new IllegalArgumentException(
                        "a key's name must have 1 to " + LONGEST_NAME + " characters, none a control character");
            }
            if (name.startsWith("trunkline_")) {
                throw new IllegalArgumentException(
                        "key '" + name + "' begins like the broker's own properties; choose another name");
            }
            if (depth < 1 || depth > MOST_DEPTH) {
                throw new IllegalArgumentException(
                        "the depth of key '" + name + "' is " + depth + ", and must be from 1 to " + MOST_DEPTH);
            }
        }
    }

    public Keying {
        keys = List.copyOf(keys);
        if (keys.size() > MOST_KEYS) {
            throw new IllegalArgumentException(keys.size() + " keys are too many; a channel can have " + MOST_KEYS);
        }
        Set<String> seen = new HashSet<>();
        for (Key key : keys) {
            if (!seen.add(key.name())) {
                throw new IllegalArgumentException("key '" + key.name() + "' is given twice; keep one");
            }
        }
        if (merge && (keys.size() != 1 || keys.get(0).depth() != 1)) {
            throw new IllegalArgumentException("merge needs exactly one key, of depth 1, and "
                    + (keys.isEmpty() ? "none is given" : "the keys given are " + text(keys)));
        }
    }

    public boolean isKeyed() {
        return !keys.isEmpty();
    }

    public List<String> names() {
        return keys.stream().map(Key::name).toList();
    }

    /** Such as {@code id:5,region:1}. */
    public String text() {
        return text(keys);
    }

    private static String text(List<Key> keys) {
        return keys.stream().map(key -> key.name() + ":" + key.depth()).collect(Collectors.joining(","));
    }
}
