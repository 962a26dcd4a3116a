package io.trunkline.it.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.OrderedReceiver;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jgroups.BytesMessage;
import org.jgroups.Message;

/** An ordered service that records each message. Its state is their number, and a hash of them all in their order. */
final class SequenceHost implements OrderedReceiver {
    private static final String OBJECT = "sequence";

    private final MuxChannel channel;
    private final Recorder recorder;
    private final Random random;
    private volatile long position;
    private long hash;

    SequenceHost(MuxChannel channel, Recorder recorder, Random random) {
        this.channel = channel;
        this.recorder = recorder;
        this.random = random;
    }

    /** Has several messages in flight at once, so that a resend could reorder them. */
    void sendBurst(int padding) throws Exception {
        List<CompletableFuture<?>> outcomes = new ArrayList<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            String text = recorder.uniqueName();
            long id = recorder.begin(OBJECT, "send", text);
            try {
                outcomes.add(channel.submit(message(text, padding))
                        .handle((result, failure) -> answer(id, result, failure)));
            } catch (RuntimeException e) {
                recorder.failed(id, e);
                break;
            }
        }
        String last = recorder.uniqueName();
        recorder.call(() -> channel.sendAndWait(message(last, padding)), OBJECT, "send", last);
        for (CompletableFuture<?> outcome : outcomes) {
            outcome.get();
        }
    }

    void read() {
        recorder.call(
                () -> {
                    channel.barrier();
                    return position;
                },
                OBJECT,
                "get");
    }

    private Void answer(long id, Object result, Throwable failure) {
        if (failure == null) {
            recorder.accepted(id, result);
        } else {
            recorder.failed(id, failure);
        }
        return null;
    }

    private static Message message(String text, int padding) {
        return new BytesMessage(null, (text + " ".repeat(padding)).getBytes(UTF_8));
    }

    @Override
    public Object apply(Message message) {
        var text = new String(message.getArray(), message.getOffset(), message.getLength(), UTF_8).strip();
        hash = hash * 1_000_003 + text.hashCode();
        position++;
        recorder.write(System.nanoTime(), "applied", position, text, hash);
        return position;
    }

    @Override
    public void getState(OutputStream state) throws IOException {
        var out = new DataOutputStream(state);
        out.writeLong(position);
        out.writeLong(hash);
    }

    @Override
    public void setState(InputStream state) throws IOException {
        var in = new DataInputStream(state);
        position = in.readLong();
        hash = in.readLong();
        recorder.write(System.nanoTime(), "installed", position);
    }
}
