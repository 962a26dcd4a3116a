package io.trunkline.mux.cluster;

import io.trunkline.mux.OrderedReceiver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.Message;

/** A {@link Tally} that is ordered, and does not register for its state. The result of a message is the new sum. */
class OrderedTally extends Tally implements OrderedReceiver {
    final List<String> senders = new CopyOnWriteArrayList<>();
    final CompletableFuture<String> stopped = new CompletableFuture<>();

    OrderedTally connect(Member member) throws Exception {
        channel = member.open("sum", this).registerForOrder().connect();
        return this;
    }

    OrderedTally start(Member member) throws Exception {
        connect(member).channel.getState(null, 0);
        return this;
    }

    @Override
    public Object apply(Message message) {
        senders.add(message.getSrc().toString());
        return sum.addAndGet(Long.parseLong(textOf(message)));
    }

    @Override
    public void receive(Message message) {
        apply(message);
    }

    @Override
    public void stopped(String reason) {
        stopped.complete(reason);
    }
}
