package io.trunkline.sample.cache;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jspecify.annotations.Nullable;

/**
 * A replicated map. Nodes see concurrent writes in different orders, so each write carries a time and the later one
 * wins, whichever arrives first.
 */
public final class Cache implements CacheMBean, Receiver {
    private static final long PUT_TIMEOUT_SECONDS = 30;

    private final MuxChannel channel;
    private Map<String, Entry> entries = new HashMap<>();

    @Inject
    public Cache(@Multiplexed(id = "cache", state = true) MuxChannel channel) {
        this.channel = channel;
    }

    public void create() {
        channel.setReceiver(this);
    }

    public void start() throws Exception {
        channel.connect();
    }

    public void stop() {
        channel.disconnect();
    }

    @Override
    public void put(String key, String value) throws Exception {
        // Later than what it replaces, even when that came from a node whose clock is ahead.
        Entry entry = new Entry(key, value, Math.max(System.currentTimeMillis(), timeOf(key) + 1));
        var bytes = new ByteArrayOutputStream();
        entry.write(new DataOutputStream(bytes));
        channel.send(new BytesMessage(null, bytes.toByteArray()));
        awaitDelivery(entry);
    }

    @Override
    public synchronized @Nullable String get(String key) {
        Entry entry = entries.get(key);
        return entry == null ? null : entry.value();
    }

    @Override
    public synchronized int getSize() {
        return entries.size();
    }

    @Override
    public synchronized void receive(Message message) {
        var bytes = new ByteArrayInputStream(message.getArray(), message.getOffset(), message.getLength());
        try {
            Entry entry = Entry.read(new DataInputStream(bytes));
            entries.merge(entry.key(), entry, Entry::later);
        } catch (IOException e) {
            throw new UncheckedIOException("not a cache entry, from " + message.getSrc(), e);
        }
        notifyAll();
    }

    @Override
    public synchronized void getState(OutputStream state) throws IOException {
        var out = new DataOutputStream(state);
        out.writeInt(entries.size());
        for (Entry entry : entries.values()) {
            entry.write(out);
        }
    }

    @Override
    public synchronized void setState(InputStream state) throws IOException {
        var in = new DataInputStream(state);
        Map<String, Entry> fetched = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            Entry entry = Entry.read(in);
            fetched.put(entry.key(), entry);
        }
        entries = fetched;
        notifyAll();
    }

    private synchronized long timeOf(String key) {
        Entry entry = entries.get(key);
        return entry == null ? 0 : entry.time();
    }

    private synchronized void awaitDelivery(Entry entry) throws InterruptedException, TimeoutException {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(PUT_TIMEOUT_SECONDS);
        while (timeOf(entry.key()) < entry.time()) {
            long leftNanos = deadlineNanos - System.nanoTime();
            if (leftNanos <= 0) {
                throw new TimeoutException(
                        "the write was sent, but not delivered here within %d s; it may still take effect"
                                .formatted(PUT_TIMEOUT_SECONDS));
            }
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
    }
}
