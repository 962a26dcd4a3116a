package io.trunkline.sample.counter;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** A replicated counter. Additions commute, so all nodes reach the same value whatever order they see them in. */
public final class Counter implements CounterMBean, Receiver {
    private final MuxChannel channel;
    private final AtomicLong value = new AtomicLong();
    private final Generator generator = new Generator(() -> add(1));

    @Inject
    public Counter(@Multiplexed(id = "counter", state = true) MuxChannel channel) {
        this.channel = channel;
    }

    public void create() {
        channel.setReceiver(this);
    }

    public void start() throws Exception {
        channel.connect();
    }

    public void stop() {
        generator.cancel();
        channel.disconnect();
    }

    @Override
    public long getValue() {
        return value.get();
    }

    @Override
    public void add(long n) throws Exception {
        channel.send(new BytesMessage(
                null, ByteBuffer.allocate(Long.BYTES).putLong(n).array()));
    }

    @Override
    public void generate(int count, int perSecond) {
        generator.submit(count, perSecond);
    }

    @Override
    public void stopGenerating() {
        generator.cancel();
    }

    @Override
    public long getGenerated() {
        return generator.completed();
    }

    @Override
    public void receive(Message message) {
        value.addAndGet(ByteBuffer.wrap(message.getArray()).getLong(message.getOffset()));
    }

    @Override
    public void getState(OutputStream out) throws IOException {
        new DataOutputStream(out).writeLong(value.get());
    }

    @Override
    public void setState(InputStream in) throws IOException {
        value.set(new DataInputStream(in).readLong());
    }
}
