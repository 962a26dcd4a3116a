package io.trunkline.mux.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.Message;

/** A replicated sum: the smallest service whose state shows a lost or repeated message. */
class Tally extends Recorder {
    final AtomicLong sum = new AtomicLong();
    final AtomicInteger installs = new AtomicInteger();
    MuxChannel channel;

    Tally open(Member member, String id) throws Exception {
        channel = member.open(id, this).registerForState();
        return this;
    }

    Tally start(Member member, String id) throws Exception {
        open(member, id).channel.connect();
        assertThat(channel.awaitReady(Cluster.PATIENCE)).isTrue();
        return this;
    }

    Tally add(long amount) throws Exception {
        channel.send(text(null, amount));
        return this;
    }

    Tally await(long expected) {
        Cluster.eventually().untilAsserted(() -> assertThat(sum).hasValue(expected));
        return this;
    }

    @Override
    public void receive(Message message) {
        sum.addAndGet(Long.parseLong(textOf(message)));
    }

    @Override
    public void getState(OutputStream out) throws Exception {
        new DataOutputStream(out).writeLong(sum.get());
    }

    @Override
    public void setState(InputStream in) throws Exception {
        sum.set(new DataInputStream(in).readLong());
        installs.incrementAndGet();
    }
}
