package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.MuxChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jgroups.Message;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RsvpTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");

    private static Message rsvp() {
        return text(null, "rsvp").setFlag(Message.Flag.RSVP);
    }

    private static Recorder heldAt(Gate gate) {
        return new Recorder() {
            @Override
            public void receive(Message message) {
                gate.pass();
                super.receive(message);
            }
        };
    }

    @Test
    void aSendReturnsWhenEveryHostHasConsumedTheMessage() throws Exception {
        try (var gate = new Gate()) {
            Recorder slow = heldAt(gate);
            a.connect("orders", slow);
            var own = new Recorder();
            MuxChannel sender = b.connect("orders", own);

            Future<Integer> consumedOnReturn = cluster.inBackground(() -> {
                sender.send(rsvp());
                return slow.size() + own.size();
            });
            gate.awaitReached();
            eventually().until(() -> own.size() == 1);
            assertThat(consumedOnReturn).isNotDone();
            gate.open();
            assertThat(consumedOnReturn.get()).isEqualTo(2);
        }
    }

    @Test
    @Tag("slow")
    void aSendFailsAtItsTimeoutAndNamesWhoIsMissing() throws Exception {
        try (var gate = new Gate()) {
            a.connect("orders", heldAt(gate));
            MuxChannel sender = b.connect("orders", new Recorder());

            assertThatThrownBy(() -> sender.send(rsvp().setDest(a.address())))
                    .hasMessageContainingAll("[A]", "10000 ms")
                    .hasCauseInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void aSendStopsWaitingForAHostThatDies() throws Exception {
        var own = new Recorder();
        MuxChannel sender = a.connect("orders", own);
        b.connect("orders", new Recorder());
        eventually().until(() -> own.hosts().size() == 2);
        cluster.silence(b);

        Future<?> send = cluster.inBackground(() -> sender.send(rsvp()));
        eventually().until(() -> own.size() == 1);
        assertThat(send).isNotDone();
        cluster.crash(b);
        send.get();
    }

    @Test
    void aSendFromACallbackWaitsOnlyForTheArrival() throws Exception {
        try (var gate = new Gate()) {
            a.connect("orders", heldAt(gate));
            MuxChannel sender = b.open("orders", null);
            var outcome = new CompletableFuture<Object>();
            sender.setReceiver(new Recorder() {
                @Override
                public void receive(Message message) {
                    if (!outcome.isDone()) {
                        sender.down(rsvp(), false).whenComplete((unused, failure) -> outcome.complete(failure));
                    }
                }
            });
            sender.connect().send(text(sender.getAddress(), "begin"));

            assertThat(outcome.get()).isNull();
        }
    }
}
