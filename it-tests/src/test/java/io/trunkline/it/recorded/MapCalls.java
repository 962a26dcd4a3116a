package io.trunkline.it.recorded;

import io.trunkline.coordination.ClusterMap;
import java.util.Random;

/** Random calls on two keys of a map. No value is written twice. */
final class MapCalls {
    private static final int KEYS = 2;

    private final ClusterMap map;
    private final Recorder recorder;
    private final Random random;
    private final String[] lastSeen = new String[KEYS];

    MapCalls(ClusterMap map, Recorder recorder, Random random) {
        this.map = map;
        this.recorder = recorder;
        this.random = random;
    }

    void callAny(int generation) {
        int index = random.nextInt(KEYS);
        String key = key(generation, index);
        String value = recorder.uniqueName();
        String expected = lastSeen[index];
        switch (random.nextInt(10)) {
            case 0 -> {
                recorder.call(() -> map.remove(key), key, "put", "null");
                lastSeen[index] = null;
            }
            case 1, 2, 3 -> {
                recorder.call(() -> map.put(key, value), key, "put", value);
                lastSeen[index] = value;
            }
            case 4, 5, 6 -> recorder.call(() -> map.compareAndSet(key, expected, value), key, "cas", expected, value);
            default -> lastSeen[index] = recorder.call(() -> map.get(key), key, "get");
        }
    }

    void read(int generation) {
        for (int index = 0; index < KEYS; index++) {
            String key = key(generation, index);
            recorder.call(() -> map.toMap().get(key), key, "get");
        }
    }

    private static String key(int generation, int index) {
        return "map/" + generation + "." + index;
    }
}
