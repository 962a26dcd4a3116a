package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;

public class Votes implements VotesMBean, Receiver {
    private final Map<String, Long> counts = new HashMap<>();

    @Inject
    @Multiplexed(id = "votes", state = true)
    private MuxChannel channel;

    public void create() {
        channel.setReceiver(this);
    }

    public void start() throws Exception {
        channel.connect();
    }

    @Override
    public void vote(String choice) throws Exception {
        channel.send(new BytesMessage(null, choice.getBytes(UTF_8)));
    }

    @Override
    public synchronized long count(String choice) {
        return counts.getOrDefault(choice, 0L);
    }

    @Override
    public synchronized void receive(Message vote) {
        counts.merge(new String(vote.getArray(), vote.getOffset(), vote.getLength(), UTF_8), 1L, Long::sum);
    }

    @Override
    public synchronized void getState(OutputStream stream) throws IOException {
        var out = new DataOutputStream(stream);
        out.writeInt(counts.size());
        for (var entry : counts.entrySet()) {
            out.writeUTF(entry.getKey());
            out.writeLong(entry.getValue());
        }
    }

    @Override
    public synchronized void setState(InputStream stream) throws IOException {
        var in = new DataInputStream(stream);
        counts.clear();
        for (int left = in.readInt(); left > 0; left--) {
            counts.put(in.readUTF(), in.readLong());
        }
    }
}
