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
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jspecify.annotations.Nullable;

/** Runs an {@link ObjectMachine} on a log, and waits for its callers. A batch's origin and a snapshot's first byte are the version. */
final class ObjectLog {
    private static final byte VERSION = 1;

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

    private final String label;
    private final SerialExecutor executor;
    private final OrderedLog log;

    ObjectLog(LogKind kind, String name, ObjectMachine machine, HostEnvironment node) {
        LogKey key = LogKey.newBuilder().setKind(kind).setName(name).build();
        label = "the " + CoordinationNames.label(key);
        executor = new SerialExecutor(node.workers());
        log = LogHost.open(key, true, new byte[] {VERSION}, new MachineState(machine, executor), node);
    }

    /** The future has a refusal too. */
    CompletableFuture<@Nullable Object> submit(@Nullable ChangeWriter change) {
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

    /** Without a change, it waits until a read is current. */
    @Nullable
    Object call(@Nullable ChangeWriter change) {
        if (executor.isCurrentThread()) {
            throw new IllegalStateException(
                    label + " would wait for its own thread, which runs this stage of a future; use an async stage");
        }
        try {
            return submit(change).join();
        } catch (CompletionException e) {
            String message = String.valueOf(requireNonNull(e.getCause()).getMessage());
            throw e.getCause() instanceof WriteRefusedException
                    ? new WriteRefusedException(message)
                    : new UnknownOutcomeException(message);
        }
    }

    /** Throws unless this node follows the log. */
    void requireCurrent() {
        String problem = log.problem();
        if (!log.isReady() || !problem.isEmpty()) {
            throw new IllegalStateException(
                    label + " is not current here, because " + (problem.isEmpty() ? "it is catching up" : problem));
        }
    }

    void close() {
        log.close();
    }

    private record MachineState(ObjectMachine machine, SerialExecutor executor) implements OrderedState {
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

        /** Callers hear the reason with each refusal. */
        @Override
        public void stopped(String reason) {}
    }
}
