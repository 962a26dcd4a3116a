package io.trunkline.mux.spi.ordered;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The application's side of one host of an {@link OrderedLog}. If one of its callbacks throws, the host stops. */
public interface OrderedState {
    /** Hears of each record that has been applied, in order. */
    interface Results {
        /** Returns false if the host has ended, and no further record may be applied. */
        boolean applied(@Nullable Object result);
    }

    /** Runs the callbacks, one at a time and in order. It is never one of Raft's threads. */
    Executor executor();

    /** Whether the caller is one of the {@link #executor()}'s tasks, or any other that must not wait for room in the log. */
    boolean isCallback();

    /** Applies one or more records of one sender, which lie end to end. Nobody changes the array. */
    void apply(byte[] origin, byte[] records, Results results) throws Exception;

    void getState(OutputStream out) throws Exception;

    /** Replaces the whole state. It is also called when the host has fallen behind the log's beginning. */
    void setState(InputStream in) throws Exception;

    /** The host has stopped by itself, and has logged why. This is its last callback. */
    void stopped(String reason);
}
