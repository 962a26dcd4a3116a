package io.trunkline.messaging.spi.message;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Lays a delta's application properties over a value's, without decoding any. */
public final class DeltaMerger {
    /** One property, as it lies in a message. It is equal to another of the same name. */
    private static final class Entry implements Comparable<Entry> {
        final byte[] bytes;
        final int start;
        final int nameStart;
        final int nameEnd;
        final int end;

        Entry(byte[] bytes, AmqpScanner in) {
            this.bytes = bytes;
            start = in.position;
            nameStart = start + 1 + AmqpScanner.width(in.peek());
            in.skip();
            nameEnd = in.position;
            in.skip();
            end = in.position;
        }

        static Entry named(String name) {
            byte[] encoded =
                    new AmqpWriter().string(name).code(AmqpScanner.NULL).toBytes();
            return new Entry(encoded, new AmqpScanner(encoded, 0));
        }

        @Override
        public int compareTo(Entry other) {
            return Arrays.compare(bytes, nameStart, nameEnd, other.bytes, other.nameStart, other.nameEnd);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Entry entry && compareTo(entry) == 0;
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (int i = nameStart; i < nameEnd; i++) {
                hash = 31 * hash + bytes[i];
            }
            return hash;
        }
    }

    private static final Set<Entry> INSTRUCTIONS =
            Set.of(Entry.named(Conventions.DELTA), Entry.named(Conventions.REMOVE));

    private DeltaMerger() {}

    /** The name of a property that is no plain value under a name of text, if there is one. */
    public static Optional<String> findNested(Message message) {
        var in = new AmqpScanner(message.bytes(), message.propertiesOffset);
        for (int left = message.hasProperties() ? in.enter() : 0; left > 0; left -= 2) {
            int start = in.position;
            boolean named = AmqpScanner.isTextCode(in.peek());
            in.skip();
            if (!named || in.peek() == 0 || in.peek() >= 0xC0 || in.peek() == 0x45) {
                in.position = start;
                return Optional.of(named ? String.valueOf(AmqpValues.read(in)) : "(a name that is no text)");
            }
            in.skip();
        }
        return Optional.empty();
    }

    /** A null or empty body is none, since some clients cannot leave the section out. */
    public static boolean hasBody(Message message) {
        var in = new AmqpScanner(message.bytes(), message.bodyOffset);
        while (!in.atEnd() && SectionKind.read(in, null) != SectionKind.FOOTER) {
            int start = in.position;
            int code = in.peek();
            in.skip();
            boolean empty = code >= 0xA0 && code < 0xC0 && in.position == start + 1 + AmqpScanner.width(code);
            if (code != AmqpScanner.NULL && !empty) {
                return true;
            }
        }
        return false;
    }

    /**
     * The header, stamp and properties section are the delta's. The body stays, with the annotations and the content type
     * and encoding that say how to read it. Neither message has a nested property.
     */
    public static Message merge(Message value, Message delta, List<String> removed) {
        var out = new AmqpWriter(value.bodyOffset + delta.size());
        delta.writeHeader(out, value.isDurable() || delta.isDurable(), Long.MAX_VALUE, 0);
        boolean keepsBody = hasBody(value);
        (keepsBody ? value : delta).writeAnnotations(out, delta.stamp());
        mergeFields(out, keepsBody ? value : delta, delta);
        mergeProperties(out, value, delta, removed);
        return Message.parse(out.toBytes(value.bytes(), value.bodyOffset), delta.stamp());
    }

    private static void mergeFields(AmqpWriter out, Message content, Message delta) {
        if (content.fieldsOffset == 0 && delta.fieldsOffset == 0) {
            return;
        }
        int opening = out.open(SectionKind.PROPERTIES);
        int count = 0;
        int nulls = 0;
        for (Message.Field field : Message.Field.values()) {
            boolean ofContent = field == Message.Field.CONTENT_TYPE || field == Message.Field.CONTENT_ENCODING;
            Message source = ofContent ? content : delta;
            var in = new AmqpScanner(source.bytes(), source.fieldsOffset);
            if (source.fieldsOffset == 0 || !Message.reach(in, field)) {
                nulls++;
                continue;
            }
            for (count += nulls + 1; nulls > 0; nulls--) {
                out.code(AmqpScanner.NULL);
            }
            int start = in.position;
            in.skip();
            out.raw(source.bytes(), start, in.position);
        }
        out.close(opening, count);
    }

    private static void mergeProperties(AmqpWriter out, Message value, Message delta, List<String> removed) {
        Map<Entry, Entry> changes = new LinkedHashMap<>();
        // Of two properties with one name, the first is the one that was checked as the key.
        entries(delta).forEach(entry -> changes.putIfAbsent(entry, entry));
        Set<Entry> dropped = INSTRUCTIONS;
        if (!removed.isEmpty()) {
            dropped = new HashSet<>(INSTRUCTIONS);
            removed.stream().map(Entry::named).forEach(dropped::add);
        }
        List<Entry> merged = entries(value);
        merged.replaceAll(old -> Objects.requireNonNullElse(changes.remove(old), old));
        merged.addAll(changes.values());
        merged.removeIf(dropped::contains);
        int opening = out.open(SectionKind.APPLICATION_PROPERTIES);
        merged.forEach(entry -> out.raw(entry.bytes, entry.start, entry.end));
        out.close(opening, 2 * merged.size());
    }

    private static List<Entry> entries(Message message) {
        var in = new AmqpScanner(message.bytes(), message.propertiesOffset);
        int count = message.hasProperties() ? in.enter() / 2 : 0;
        List<Entry> entries = new ArrayList<>(count + 2);
        while (entries.size() < count) {
            entries.add(new Entry(message.bytes(), in));
        }
        return entries;
    }
}
