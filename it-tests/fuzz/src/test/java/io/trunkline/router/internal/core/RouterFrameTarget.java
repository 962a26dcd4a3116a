package io.trunkline.router.internal.core;

import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.RemoteParts;
import io.trunkline.peering.spi.codec.FrameBytes;
import io.trunkline.peering.spi.codec.LinkFrameMapping;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.security.spi.Caller;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * What a neighbour sends to a router's core. A violation may close the connection, but nothing may throw, and the
 * neighbour's memory must come back once it has gone.
 */
public final class RouterFrameTarget implements Target {
    private static final int BUDGET_BYTES = 8 << 20;

    private static final class Socket implements RouterTransport.Wire {
        final Deque<Runnable> tasks = new ArrayDeque<>();
        boolean closed;

        @Override
        public String remote() {
            return "a fuzzer";
        }

        @Override
        public void send(List<byte[]> frames, Runnable sent) {
            tasks.add(sent);
            frames.forEach(
                    frame -> Target.check(frame.length <= RouterTransport.FRAME_BYTES, "an answer fits its frame"));
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public void pause(boolean paused) {}

        @Override
        public void close() {
            closed = true;
        }
    }

    @Override
    public List<byte[]> seeds() {
        byte[] body = MessageContent.encode("text", Map.of(), false, 0).bytes();
        RecordEncoder state = hello();
        state.begin(RecordType.ENTRY).text("RA").number(1).number(1);
        state.begin(RecordType.ENTRY).text("Mbalanced/x").number(1).number(0);
        state.begin(RecordType.UPDATE).text("B").number(1).number(1).flag(true);
        state.begin(RecordType.ASK).text("A").begin(RecordType.COST).number(2).begin(RecordType.PING);
        RecordEncoder messages = hello().begin(RecordType.USER).text("ann");
        messages.begin(RecordType.FLOW).number(1).text("balanced/x").number('B').text("A");
        messages.begin(RecordType.MESSAGE).number(1).number(body.length).raw(body, 0, body.length);
        return List.of(
                state.take().get(0),
                messages.take().get(0),
                link(LinkFrame.Role.SUBSCRIBE),
                link(LinkFrame.Role.PUBLISH));
    }

    private static RecordEncoder hello() {
        return new RecordEncoder()
                .begin(RecordType.HELLO)
                .text("trunkline-router")
                .number(3)
                .number(3)
                .text("B")
                .number(1);
    }

    private static byte[] link(LinkFrame.Role role) {
        Attach request = Attach.to("_topo/0/A/x", Attach.Wants.ANY, new Caller("ann", "127.0.0.1", "shop", "a test"));
        var open = new LinkFrame.Open(
                1,
                role,
                request,
                new RouterTarget("A", 1, false, true, false),
                false,
                0,
                null,
                new long[0],
                new long[0]);
        return FrameBytes.encode(RecordType.LINK_FRAME.code(), LinkFrameMapping.toProto(open));
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        var memory = new MemoryBudget(BUDGET_BYTES);
        var socket = new Socket();
        Deque<Runnable> actions = socket.tasks;
        var core = new RouterCore(
                "A",
                1,
                memory,
                new AccessGuard(),
                (group, action) -> actions.add(action),
                (delayMillis, task) -> {},
                RemoteParts::new);
        Treatment.forUsers().forEach(treatment -> core.addresses().configure(treatment.label() + "/#", treatment));
        RouterTransport.Terminal terminal = core.accept();
        terminal.opened(socket);
        if (input.length > 0 && input[0] == RecordType.LINK_FRAME.code()) {
            terminal.received(hello().take());
        }
        terminal.received(List.of(input));
        settle(core, actions);
        boolean accepted = !socket.closed;
        terminal.closed("the input has ended");
        for (long nowMillis = 0; nowMillis <= 3_600_000; nowMillis += 600_000) {
            core.tick(nowMillis);
            settle(core, actions);
        }
        Target.check(memory.usedBytes() == 0, "a neighbour that has gone leaves no charge: " + memory.usedBytes());
        return accepted;
    }

    /** Room for a body is made as soon as its length is known, and is charged to the budget. */
    @Override
    public long allowedBytes(int inputBytes) {
        return BUDGET_BYTES + Target.super.allowedBytes(inputBytes);
    }

    private static void settle(RouterCore core, Deque<Runnable> actions) {
        do {
            while (!actions.isEmpty()) {
                actions.remove().run();
            }
            core.flush();
        } while (!actions.isEmpty());
    }
}
