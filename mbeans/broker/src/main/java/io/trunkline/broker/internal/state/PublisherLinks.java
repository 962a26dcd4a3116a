package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.journal.spi.Changes;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What each publisher's link has stored in a clustered store, so that the next leader recognises the messages that its
 * node sends again. A link that its client has closed is forgotten at once, so one that is here and not attached was
 * lost. The journal has an entry for each: its connection and its next number, then its runs.
 */
public final class PublisherLinks {
    /** For a message that was refused, and must stay so because a later one of its link is stored. */
    public static final long OVERTAKEN = -1;

    private static final long KEPT_MILLIS = Duration.ofHours(1).toMillis();
    private static final int MOST_LOST = 10_000;
    private static final int LINK_BYTES = 256;
    private static final long NOT_SEEN = -1;

    /** Messages with consecutive numbers that have consecutive event ids. */
    private static final class Run {
        final long firstNumber;
        final long firstEventId;
        long count;

        Run(long firstNumber, long firstEventId, long count) {
            this.firstNumber = firstNumber;
            this.firstEventId = firstEventId;
            this.count = count;
        }
    }

    /** One link. */
    public static final class Progress {
        private final long link;
        private final long connectionId;

        /** Of the stored messages whose outcome may not have reached their node. */
        private final Deque<Run> runs = new ArrayDeque<>(2);

        private long nextNumber;
        private int attachments;
        private long lostAtMillis = NOT_SEEN;
        private boolean unwritten;
        private boolean forgotten;
        private boolean clientLost;

        private Progress(long link, long connectionId) {
            this.link = link;
            this.connectionId = connectionId;
        }

        public long link() {
            return link;
        }

        public long connectionId() {
            return connectionId;
        }

        public boolean isAttached() {
            return attachments > 0;
        }

        /** A link stays attached without its client until its last messages are stored. */
        public boolean hasClient() {
            return !clientLost;
        }

        public void loseClient() {
            clientLost = true;
        }

        /** The event that the message with this number became, {@link #OVERTAKEN}, or 0 if it is new. */
        public long eventIdOf(long number) {
            if (number >= nextNumber) {
                return 0;
            }
            for (Run run : runs) {
                if (number >= run.firstNumber && number < run.firstNumber + run.count) {
                    return run.firstEventId + number - run.firstNumber;
                }
            }
            return OVERTAKEN;
        }

        /** Its node has had the outcomes below this number. */
        public void answered(long firstUnanswered) {
            while (!runs.isEmpty() && runs.element().firstNumber + runs.element().count <= firstUnanswered) {
                runs.remove();
            }
        }
    }

    private final StoreFormat format;
    private final Map<Long, Progress> byLink = new HashMap<>();
    private final Set<Progress> lost = new LinkedHashSet<>();
    private final List<Progress> unwritten = new ArrayList<>(0);

    PublisherLinks(StoreFormat format) {
        this.format = format;
    }

    public @Nullable Progress find(long link) {
        return byLink.get(link);
    }

    public boolean isEmpty() {
        return byLink.isEmpty();
    }

    public Progress attach(long link, long connectionId) {
        Progress progress = byLink.computeIfAbsent(link, unused -> new Progress(link, connectionId));
        progress.attachments++;
        progress.lostAtMillis = NOT_SEEN;
        lost.remove(progress);
        return progress;
    }

    void detach(Progress progress, boolean closedByClient, Changes changes) {
        progress.attachments--;
        if (closedByClient) {
            forget(progress, changes);
        } else if (!progress.isAttached()) {
            lost.add(progress);
        }
    }

    private void forget(Progress progress, Changes changes) {
        progress.forgotten = true;
        byLink.remove(progress.link);
        if (progress.nextNumber > 0) {
            changes.remove(format.linkSpace(), progress.link, progress.link);
        }
    }

    void stored(Progress progress, long number, long firstEventId, int count) {
        Run last = progress.runs.peekLast();
        if (last != null && last.firstNumber + last.count == number && last.firstEventId + last.count == firstEventId) {
            last.count += count;
        } else {
            progress.runs.add(new Run(number, firstEventId, count));
        }
        progress.nextNumber = number + count;
        if (!progress.unwritten) {
            progress.unwritten = true;
            unwritten.add(progress);
        }
    }

    /** Forgets the links that were lost long ago, or are too many. */
    void age(long monotonicMillis, Changes changes) {
        for (Iterator<Progress> each = lost.iterator(); each.hasNext(); ) {
            Progress oldest = each.next();
            oldest.lostAtMillis = oldest.lostAtMillis == NOT_SEEN ? monotonicMillis : oldest.lostAtMillis;
            if (lost.size() > MOST_LOST || monotonicMillis - oldest.lostAtMillis >= KEPT_MILLIS) {
                each.remove();
                forget(oldest, changes);
            }
        }
    }

    /** Returns whether it wrote any. */
    boolean finishBatch(Changes changes) {
        if (unwritten.isEmpty()) {
            return false;
        }
        for (Progress progress : unwritten) {
            progress.unwritten = false;
            if (!progress.forgotten) {
                var runs = ByteBuffer.allocate(progress.runs.size() * 3 * Long.BYTES);
                progress.runs.forEach(run ->
                        runs.putLong(run.firstNumber).putLong(run.firstEventId).putLong(run.count));
                changes.put(
                        format.linkSpace(),
                        progress.link,
                        StoreFormat.longs(progress.connectionId, progress.nextNumber),
                        runs.array());
            }
        }
        unwritten.clear();
        return true;
    }

    /** Returns what takes the entry's body. */
    Consumer<ByteBuffer> restore(long link, ByteBuffer head) {
        var progress = new Progress(link, head.getLong());
        progress.nextNumber = head.getLong();
        byLink.put(link, progress);
        lost.add(progress);
        return runs -> {
            while (runs.hasRemaining()) {
                progress.runs.add(new Run(runs.getLong(), runs.getLong(), runs.getLong()));
            }
        };
    }

    long heapBytes() {
        return (long) byLink.size() * LINK_BYTES;
    }
}
