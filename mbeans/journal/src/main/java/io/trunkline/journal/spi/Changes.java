package io.trunkline.journal.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes that a {@link Journal} makes all together or not at all, in the order given. Unchanged once submitted. */
public final class Changes {
    /** One change. Spaces and ids are never negative. */
    public sealed interface Change {}

    /** Sets or replaces an entry. Its value is the head, of at most {@link Journal#HEAD_BYTES}, then the body. */
    public static final class Put implements Change {
        public final long space;
        public final long id;
        public final byte[] head;

        /** Empty if the body is in a file. */
        public final byte[] body;

        public final @Nullable FileBody file;

        private Put(long space, long id, byte[] head, byte[] body, @Nullable FileBody file) {
            this.space = space;
            this.id = id;
            this.head = head;
            this.body = body;
            this.file = file;
        }

        public int bodyBytes() {
            return file == null ? body.length : file.length();
        }

        public byte[] readBody() throws IOException {
            if (file == null) {
                return body;
            }
            var whole = ByteBuffer.allocate(file.length());
            file.read(0, whole);
            return whole.array();
        }
    }

    /** Removes the entries with ids from {@code first} through {@code last}, if there are any. */
    public record Remove(long space, long first, long last) implements Change {}

    private final List<Change> changes = new ArrayList<>();

    /** The arrays are not copied. */
    public Changes put(long space, long id, byte[] head, byte[] body) {
        return add(new Put(space, id, head, body, null));
    }

    /** Only for a {@code FileJournal}. The file must stay open until a commit has succeeded, or the journal is closed. */
    public Changes put(long space, long id, byte[] head, FileBody body) {
        return add(new Put(space, id, head, new byte[0], body));
    }

    private Changes add(Put put) {
        if (put.head.length > Journal.HEAD_BYTES) {
            throw new IllegalArgumentException("a head of " + put.head.length + " bytes is over " + Journal.HEAD_BYTES);
        }
        changes.add(put);
        return this;
    }

    /** A run of removals with consecutive ids becomes one change. */
    public Changes remove(long space, long first, long last) {
        int end = changes.size() - 1;
        if (end >= 0
                && changes.get(end) instanceof Remove before
                && before.space == space
                && before.last == first - 1) {
            changes.set(end, new Remove(space, before.first, last));
        } else {
            changes.add(new Remove(space, first, last));
        }
        return this;
    }

    public void addAll(Changes later) {
        changes.addAll(later.changes);
    }

    public List<Change> list() {
        return changes;
    }
}
