package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One direction of a connection. */
final class SimWire implements Wire {
    final List<String> edge;

    /** The frames that the socket has not taken. */
    final ArrayDeque<byte[]> frames = new ArrayDeque<>();

    final Terminal own;
    SimWire opposite;

    private final SimNetwork network;
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();

    /** For each of the frames, what is due once the socket has taken it. */
    private final ArrayDeque<Runnable> whenSent = new ArrayDeque<>();

    private boolean frozen;
    private boolean scheduled;
    private boolean closing;
    private boolean severed;

    private SimWire(SimNetwork network, List<String> edge, Terminal own) {
        this.network = network;
        this.edge = edge;
        this.own = own;
        network.wires.add(this);
    }

    /** The dialler's direction comes first among the network's wires. */
    static void pair(SimNetwork network, List<String> edge, Terminal dialler, Terminal acceptor) {
        var out = new SimWire(network, edge, dialler);
        var back = new SimWire(network, edge, acceptor);
        out.opposite = back;
        back.opposite = out;
        dialler.opened(out);
        acceptor.opened(back);
    }

    @Override
    public String remote() {
        return edge.toString();
    }

    @Override
    public void send(List<byte[]> more, Runnable sent) {
        for (byte[] frame : more) {
            assertThat(frame.length).isBetween(1, RouterTransport.FRAME_BYTES);
            network.framedBytes += frame.length;
        }
        frames.addAll(more);
        whenSent.addAll(Collections.nCopies(more.size() - 1, () -> {}));
        whenSent.add(sent);
        wake();
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        network.schedule(() -> tasks.remove().run());
    }

    void freeze(boolean isFrozen) {
        frozen = isFrozen;
        wake();
    }

    private void wake() {
        if (!scheduled) {
            scheduled = true;
            network.schedule(this::carry);
        }
    }

    private void carry() {
        scheduled = false;
        if (severed || frozen) {
            return;
        }
        List<byte[]> some = new ArrayList<>();
        for (int left = 1 + network.random.nextInt(8); left > 0 && !frames.isEmpty(); left--) {
            some.add(frames.remove());
            execute(whenSent.remove());
        }
        if (!some.isEmpty()) {

            opposite.own.received(some);
        }
        if (!frames.isEmpty()) {
            wake();
        } else if (closing) {
            sever();
        }
    }

    @Override
    public void pause(boolean paused) {
        opposite.freeze(paused);
    }

    @Override
    public void close() {
        closing = true;
        wake();
    }

    /** What is on its way is lost. */
    void sever() {
        if (!severed) {
            severed = true;
            network.wires.remove(this);
            own.closed("the connection was closed");
            opposite.sever();
        }
    }
}
