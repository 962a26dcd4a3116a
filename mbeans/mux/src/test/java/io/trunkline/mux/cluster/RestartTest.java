package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jgroups.Address;
import org.jgroups.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RestartTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");

    @Test
    void aRestartDeliversTheBacklogAndAConnectDuringItJoinsTheNewGroup() throws Exception {
        try (var gate = new Gate()) {
            var peer = new Recorder();
            a.connect("late", peer);
            var watcher = new Recorder();
            a.connect("slow", watcher);
            var slow = new Recorder() {
                @Override
                public void receive(Message message) {
                    gate.pass();
                    super.receive(message);
                }
            };
            MuxChannel sender = b.connect("slow", slow);
            for (int i = 0; i < 200; i++) {
                sender.send(text(null, i));
            }
            gate.awaitReached();
            Address before = b.address();
            Future<?> restart = cluster.inBackground(() -> {
                b.factory.restartStack(Cluster.STACK);
                return null;
            });
            eventually().until(() -> watcher.views.size() == 3);

            MuxChannel late = b.open("late", new Recorder());
            var connecting = new CompletableFuture<Thread>();
            Future<MuxChannel> connect = cluster.inBackground(() -> {
                connecting.complete(Thread.currentThread());
                return late.connect();
            });
            eventually().until(() -> connect.isDone() || connecting.get().getState() == Thread.State.WAITING);
            gate.open();
            restart.get();
            assertThat(slow.size()).isEqualTo(200);
            assertThat(connect.get().getAddress()).isNotEqualTo(before).isEqualTo(b.address());
            late.send(text(null, "hello"));
            eventually().untilAsserted(() -> assertThat(peer.log()).containsExactly("B:hello"));
        }
    }
}
