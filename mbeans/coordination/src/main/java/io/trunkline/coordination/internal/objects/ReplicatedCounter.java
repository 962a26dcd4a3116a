package io.trunkline.coordination.internal.objects;

import static java.util.Objects.requireNonNull;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.ClusterCounterMXBean;
import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** A change is a code, then its operand, and for a compare-and-set the expected value. A snapshot is the value. */
public final class ReplicatedCounter implements ClusterCounter, ClusterCounterMXBean {
    private static final int ADD = 1;
    private static final int SET = 2;
    private static final int COMPARE_AND_SET = 3;

    private static final class CounterMachine implements ObjectMachine {
        final AtomicLong value = new AtomicLong();

        @Override
        public Object apply(DataInput change) throws IOException {
            int code = change.readByte();
            long operand = change.readLong();
            return switch (code) {
                case ADD -> value.addAndGet(operand);
                case SET -> value.getAndSet(operand);
                case COMPARE_AND_SET -> value.compareAndSet(change.readLong(), operand);
                default -> throw new IOException("a change has the unknown code " + code);
            };
        }

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeLong(value.get());
        }

        @Override
        public void load(DataInput in) throws IOException {
            value.set(in.readLong());
        }
    }

    private final ObjectLog<CounterMachine> log;

    public ReplicatedCounter(String name, HostEnvironment node) {
        log = new ObjectLog<>(LogKind.COUNTER, name, CounterMachine::new, node);
    }

    private static ObjectLog.ChangeWriter change(int code, long... operands) {
        return out -> {
            out.writeByte(code);
            for (long operand : operands) {
                out.writeLong(operand);
            }
        };
    }

    @Override
    public long get() {
        return log.read().value.get();
    }

    @Override
    public void set(long value) {
        log.call(change(SET, value));
    }

    @Override
    public long addAndGet(long delta) {
        return (Long) requireNonNull(log.call(change(ADD, delta)));
    }

    @Override
    public boolean compareAndSet(long expected, long value) {
        return Boolean.TRUE.equals(log.call(change(COMPARE_AND_SET, value, expected)));
    }

    @Override
    public CompletableFuture<Long> addAndGetAsync(long delta) {
        return log.submit(change(ADD, delta)).thenApply(it -> (Long) requireNonNull(it));
    }

    @Override
    public long getValue() {
        return log.peek().value.get();
    }

    public void close() {
        log.close();
    }
}
