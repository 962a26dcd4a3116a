package io.trunkline.sample.chat;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** A chat room. Lines are sorted by time rather than by arrival, so all nodes keep the same ones in the same order. */
public final class Chat implements ChatMBean, Receiver {
    private static final int MAX_LINES = 1_000;
    private static final int MAX_CHARS = 4_000;

    private record Line(long time, String text) {
        static Line read(DataInput in) throws IOException {
            return new Line(in.readLong(), in.readUTF());
        }

        void write(DataOutput out) throws IOException {
            out.writeLong(time);
            out.writeUTF(text);
        }
    }

    private final MuxChannel channel;
    private final NavigableSet<Line> history =
            new TreeSet<>(Comparator.comparingLong(Line::time).thenComparing(Line::text));

    /** Past every line seen or said here, so an answer sorts after its question whatever the clocks say. */
    private final AtomicLong clock = new AtomicLong();

    @Inject
    public Chat(@Multiplexed(id = "chat", state = true) MuxChannel channel) {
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
    public void say(String text) throws Exception {
        if (text == null || text.length() > MAX_CHARS) {
            throw new IllegalArgumentException("give a text of at most " + MAX_CHARS + " characters");
        }
        long time = clock.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
        var bytes = new ByteArrayOutputStream();
        new Line(time, channel.getAddress() + ": " + text).write(new DataOutputStream(bytes));
        channel.send(new BytesMessage(null, bytes.toByteArray()));
    }

    @Override
    public synchronized String[] getHistory() {
        return history.stream().map(Line::text).toArray(String[]::new);
    }

    @Override
    public synchronized void receive(Message message) {
        var bytes = new ByteArrayInputStream(message.getArray(), message.getOffset(), message.getLength());
        try {
            remember(Line.read(new DataInputStream(bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException("not a chat line, from " + message.getSrc(), e);
        }
    }

    @Override
    public synchronized void getState(OutputStream state) throws IOException {
        var out = new DataOutputStream(state);
        out.writeInt(history.size());
        for (Line line : history) {
            line.write(out);
        }
    }

    @Override
    public synchronized void setState(InputStream state) throws IOException {
        var in = new DataInputStream(state);
        history.clear();
        for (int left = in.readInt(); left > 0; left--) {
            remember(Line.read(in));
        }
    }

    private void remember(Line line) {
        clock.accumulateAndGet(line.time(), Math::max);
        history.add(line);
        if (history.size() > MAX_LINES) {
            history.pollFirst();
        }
    }
}
