package io.trunkline.raft.internal.state;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * One entry of the log: a piece of a batch of journal changes. An entry counts only if it is the next of the latest epoch, so
 * whatever happens to a leader, its successor finds a prefix of what it wrote.
 *
 * <p>Its bytes are the version (1), the epoch (8), the number (8), {@code last} (1), and up to 1 MiB of payload.
 *
 * @param epoch a random number, which a leader draws each time that it begins to write
 * @param number within the epoch; 0 begins it, and has no payload
 * @param last whether the batch ends here
 */
public record BatchEntry(long epoch, long number, boolean last, ByteString payload) {
    /** What applying an entry answers if the entry counts. */
    public static final Message COUNTED = Message.valueOf("1");

    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 2 + 2 * Long.BYTES;
    private static final int CHANGE_BYTES = 1 + 3 * Long.BYTES;
    private static final byte REMOVE = -1;

    /** Of a change without its body. */
    static final int MOST_FIELD_BYTES = CHANGE_BYTES + Journal.HEAD_BYTES;

    public ByteString encode() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .put((byte) VERSION)
                .putLong(epoch)
                .putLong(number)
                .put((byte) (last ? 1 : 0));
        return UnsafeByteOperations.unsafeWrap(header.array()).concat(payload);
    }

    public static BatchEntry decode(ByteString bytes) throws IOException {
        ByteBuffer header = bytes.substring(0, HEADER_BYTES).asReadOnlyByteBuffer();
        int version = header.get();
        if (version != VERSION) {
            throw new IOException("a log entry has format version " + version + ", and this release reads version "
                    + VERSION + "; upgrade this node");
        }
        return new BatchEntry(header.getLong(), header.getLong(), header.get() != 0, bytes.substring(HEADER_BYTES));
    }

    public static long sizeOf(Changes changes) {
        long bytes = 0;
        for (Changes.Change change : changes.list()) {
            bytes += CHANGE_BYTES + (change instanceof Changes.Put put ? put.head.length + put.body.length : 0);
        }
        return bytes;
    }

    /** Takes a batch's bytes part by part. A part is valid only during the call. */
    public interface BatchSink {
        void write(byte[] part, int length) throws InterruptedException;
    }

    /** Takes a put whose body is next in the batch. */
    interface PutReader {
        void read(long space, long id, byte[] head, int bodyBytes);
    }

    /** A put is its head's length, space, id, body's length, head and body. A removal is -1, space, first and last. */
    public static void write(Changes changes, BatchSink out) throws InterruptedException {
        var fields = ByteBuffer.allocate(MOST_FIELD_BYTES);
        for (Changes.Change change : changes.list()) {
            if (change instanceof Changes.Put put) {
                fields.clear()
                        .put((byte) put.head.length)
                        .putLong(put.space)
                        .putLong(put.id)
                        .putLong(put.body.length)
                        .put(put.head);
                out.write(fields.array(), fields.position());
                out.write(put.body, put.body.length);
            } else if (change instanceof Changes.Remove remove) {
                fields.clear()
                        .put(REMOVE)
                        .putLong(remove.space())
                        .putLong(remove.first())
                        .putLong(remove.last());
                out.write(fields.array(), fields.position());
            }
        }
    }

    static Changes read(ByteBuffer in) {
        var changes = new Changes();
        PutReader puts = (space, id, head, bodyBytes) -> {
            byte[] body = new byte[bodyBytes];
            in.get(body);
            changes.put(space, id, head, body);
        };
        while (in.hasRemaining()) {
            readChange(in, changes, puts);
        }
        return changes;
    }

    /** Adds a removal to the changes, or passes a put on. Returns the length of its body, which it does not read. */
    static int readChange(ByteBuffer in, Changes changes, PutReader puts) {
        byte headBytes = in.get();
        long space = in.getLong();
        long id = in.getLong();
        if (headBytes == REMOVE) {
            changes.remove(space, id, in.getLong());
            return 0;
        }
        int bodyBytes = Math.toIntExact(in.getLong());
        byte[] head = new byte[headBytes];
        in.get(head);
        puts.read(space, id, head, bodyBytes);
        return bodyBytes;
    }
}
