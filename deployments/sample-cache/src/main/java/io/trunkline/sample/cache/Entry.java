package io.trunkline.sample.cache;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;

/** One write. It is both the message and the unit of state. */
record Entry(String key, String value, long time) {
    /** The most that writeUTF always fits. */
    static final int MAX_CHARS = 20_000;

    /** Ties go to the greater value, so every node picks the same winner. */
    private static final Comparator<Entry> ORDER =
            Comparator.comparingLong(Entry::time).thenComparing(Entry::value);

    Entry {
        if (key == null || value == null || key.length() > MAX_CHARS || value.length() > MAX_CHARS) {
            throw new IllegalArgumentException("give a key and a value of at most " + MAX_CHARS + " characters each");
        }
    }

    static Entry later(Entry one, Entry other) {
        return ORDER.compare(one, other) >= 0 ? one : other;
    }

    static Entry read(DataInput in) throws IOException {
        return new Entry(in.readUTF(), in.readUTF(), in.readLong());
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(key);
        out.writeUTF(value);
        out.writeLong(time);
    }
}
