package io.trunkline.sample.stock;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.OrderedReceiver;
import jakarta.inject.Inject;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jgroups.BytesMessage;
import org.jgroups.Message;

/** A stock that cannot be oversold. All nodes apply the changes in one order, so all grant and refuse the same ones. */
public final class Stock implements StockMBean, OrderedReceiver {
    private static final Duration READY_TIMEOUT = Duration.ofSeconds(5);

    private final MuxChannel channel;
    private volatile long available;

    @Inject
    public Stock(@Multiplexed(id = "stock", ordered = true) MuxChannel channel) {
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
    public long getAvailable() throws InterruptedException {
        if (!channel.awaitReady(READY_TIMEOUT)) {
            throw new IllegalStateException("this node does not have the stock's state; 'trunkline status' says why");
        }
        return available;
    }

    @Override
    public long count() throws InterruptedException {
        channel.barrier();
        return available;
    }

    @Override
    public void restock(long n) throws InterruptedException {
        if (!change(positive(n))) {
            throw new IllegalArgumentException(n + " more would take the stock above " + Long.MAX_VALUE);
        }
    }

    @Override
    public boolean reserve(long n) throws InterruptedException {
        return change(-positive(n));
    }

    /** The decision is made here and not before sending, since another node's change may come first. */
    @Override
    public Boolean apply(Message message) {
        long next = available + ByteBuffer.wrap(message.getArray()).getLong(message.getOffset());
        if (next < 0) { // too few are left, or the sum has overflowed
            return false;
        }
        available = next;
        return true;
    }

    @Override
    public void getState(OutputStream out) throws IOException {
        new DataOutputStream(out).writeLong(available);
    }

    @Override
    public void setState(InputStream in) throws IOException {
        available = new DataInputStream(in).readLong();
    }

    private boolean change(long items) throws InterruptedException {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(items).array();
        return Boolean.TRUE.equals(channel.sendAndWait(new BytesMessage(null, bytes)));
    }

    private static long positive(long n) {
        if (n < 1) {
            throw new IllegalArgumentException("n must be 1 or more, not " + n);
        }
        return n;
    }
}
