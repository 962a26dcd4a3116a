package io.trunkline.coordination.internal.objects;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.host.LogHost;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import io.trunkline.mux.spi.ordered.LogRecord;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jspecify.annotations.Nullable;

/** Runs an {@link ObjectMachine} on a log, and waits for its callers. A batch's origin and a snapshot's first byte are the version. */
final class ObjectLog<M extends ObjectMachine> {
    private static final byte VERSION = 1;
    private static final long REOPEN_SECONDS = 5;

    /** Writes one change. */
    interface ChangeWriter {
        void write(DataOutput out) throws IOException;
    }

    private record EncodedChange(ByteArrayDataOutputStream bytes) implements LogRecord {
        @Override
        public int size() {
            return bytes.position();
        }

        @Override
        public void writeTo(ByteArrayDataOutputStream out) {
            out.write(bytes.buffer(), 0, bytes.position());
        }
    }

    /** One host, and the state that it builds. */
    private record Attachment<M>(M machine, OrderedLog log, CompletableFuture<Void> stopped) {}

    private final LogKey key;
    private final String label;
    private final Supplier<M> machines;
    private final HostEnvironment node;
    private final SerialExecutor executor;
    private Attachment<M> attachment;
    private boolean closed;

    ObjectLog(LogKind kind, String name, Supplier<M> machines, HostEnvironment node) {
        this.machines = machines;
        this.node = node;
        key = LogKey.newBuilder().setKind(kind).setName(name).build();
        label = "the " + CoordinationNames.label(key);
        executor = new SerialExecutor(node.workers());
        attachment = attach();
    }

    private Attachment<M> attach() {
        M machine = machines.get();
        var stopped = new CompletableFuture<Void>();
        return new Attachment<>(
                machine,
                LogHost.open(key, true, new byte[] {VERSION}, new MachineState(machine, executor, stopped), node),
                stopped);
    }

    /** A host that has stopped is replaced after a pause, since an application has no way to open it again. */
    private synchronized Attachment<M> current() {
        if (attachment.stopped().isDone() && !closed) {
            try {
                attachment = attach();
            } catch (IllegalStateException e) {
                // The node's coordination has stopped, and the old host says so.
                closed = true;
            }
        }
        return attachment;
    }

    /** The future has a refusal too. */
    CompletableFuture<@Nullable Object> submit(ChangeWriter change) {
        return submit(current().log(), change);
    }

    /** Without a change, it submits a barrier. */
    private CompletableFuture<@Nullable Object> submit(OrderedLog log, @Nullable ChangeWriter change) {
        try {
            if (change == null) {
                return log.barrier();
            }
            var bytes = new ByteArrayDataOutputStream(32, true);
            change.write(bytes);
            return log.submit(new EncodedChange(bytes));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(new WriteRefusedException(
                    label + " has refused the request, because the wait for a leader was interrupted"));
        } catch (IOException | IllegalStateException e) {
            return CompletableFuture.failedFuture(new WriteRefusedException(String.valueOf(e.getMessage())));
        }
    }

    @Nullable
    Object call(ChangeWriter change) {
        return call(current().log(), change);
    }

    /** The state, once it has every change that had returned on any node before the call. */
    M read() {
        Attachment<M> now = current();
        call(now.log(), null);
        return now.machine();
    }

    private @Nullable Object call(OrderedLog log, @Nullable ChangeWriter change) {
        if (executor.isCurrentThread()) {
            throw new IllegalStateException(
                    label + " would wait for its own thread, which runs this stage of a future; use an async stage");
        }
        try {
            return submit(log, change).join();
        } catch (CompletionException e) {
            String message = String.valueOf(requireNonNull(e.getCause()).getMessage());
            throw e.getCause() instanceof WriteRefusedException
                    ? new WriteRefusedException(message)
                    : new UnknownOutcomeException(message);
        }
    }

    /** The state as far as this node has it. It throws unless the node follows the log. */
    M peek() {
        Attachment<M> now = current();
        String problem = now.log().problem();
        if (!now.log().isReady() || !problem.isEmpty()) {
            throw new IllegalStateException(
                    label + " is not current here, because " + (problem.isEmpty() ? "it is catching up" : problem));
        }
        return now.machine();
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        current().log().close();
    }

    private record MachineState(ObjectMachine machine, SerialExecutor executor, CompletableFuture<Void> replaceable)
            implements OrderedState {
        @Override
        public boolean isCallback() {
            return executor.isCurrentThread();
        }

        @Override
        public void apply(byte[] origin, byte[] records, Results results) throws IOException {
            requireVersion(origin[0]);
            var in = new ByteArrayDataInputStream(records);
            boolean running = true;
            while (running && in.position() < records.length) {
                running = results.applied(machine.apply(in));
            }
        }

        @Override
        public void getState(OutputStream out) throws IOException {
            out.write(VERSION);
            machine.save(new DataOutputStream(out));
        }

        @Override
        public void setState(InputStream in) throws IOException {
            requireVersion(in.read());
            machine.load(new DataInputStream(in));
        }

        private static void requireVersion(int version) throws IOException {
            if (version != VERSION) {
                throw new IOException(
                        "it is stored in version " + version + ", and this release reads version " + VERSION);
            }
        }

        /** Meanwhile callers hear the reason with each refusal. */
        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void stopped(String reason) {
            replaceable.completeOnTimeout(null, REOPEN_SECONDS, TimeUnit.SECONDS);
        }
    }
}
