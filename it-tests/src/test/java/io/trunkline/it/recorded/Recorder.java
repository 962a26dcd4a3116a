package io.trunkline.it.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes one process's history. Each line is a single unbuffered write, so it survives {@code kill -9}. Its fields are separated by
 * tabs. The first is {@link System#nanoTime()}, which on Linux is one clock for all processes. The others are one of these:
 *
 * <pre>
 * call ID OBJECT OPERATION ARGUMENT...    written before the call
 * accepted ID RESULT
 * refused ID
 * unknown ID                              which a call without an answer is too
 * applied POSITION MESSAGE HASH           by the ordered service
 * installed POSITION
 * granted LEASE HOLDER TOKEN
 * trusted LEASE HOLDER TOKEN              isHeld() was true at that time
 * complaint TEXT</pre>
 */
public final class Recorder implements AutoCloseable {
    private final String process;
    private final FileOutputStream file;
    private final AtomicLong numbers = new AtomicLong();
    private volatile boolean interrupting;

    /** Makes the file {@code NODE-TIME.history}. */
    public Recorder(Path directory, String node) throws IOException {
        process = node + "-" + System.nanoTime();
        file = new FileOutputStream(directory.resolve(process + ".history").toFile());
    }

    /** A name that no process has used, of the form {@code PROCESS/NUMBER}. The numbers rise. */
    String uniqueName() {
        return process + "/" + numbers.incrementAndGet();
    }

    /** Records the call and its outcome. Returns the result, or null if it has none. */
    public <T> T call(Callable<T> call, String object, String operation, Object... arguments) {
        long id = begin(object, operation, arguments);
        try {
            T result = call.call();
            accepted(id, result);
            return result;
        } catch (Exception e) {
            failed(id, e);
            return null;
        }
    }

    /** Returns the call's id. */
    public long begin(String object, String operation, Object... arguments) {
        long id = numbers.incrementAndGet();
        write(System.nanoTime(), "call", id, object, operation + fields(arguments));
        return id;
    }

    void accepted(long id, Object result) {
        write(System.nanoTime(), "accepted", id, result);
    }

    /** Any other exception than the two outcomes is a fault of the product. */
    void failed(long id, Throwable failure) {
        if (failure instanceof WriteRefusedException) {
            write(System.nanoTime(), "refused", id);
            return;
        }
        write(System.nanoTime(), "unknown", id);
        if (!(failure instanceof UnknownOutcomeException)) {
            unexpected(failure);
        }
    }

    /** From now on an interrupt is no cause for a complaint. */
    void expectInterrupts() {
        interrupting = true;
    }

    void unexpected(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (interrupting && cause instanceof InterruptedException) {
                return;
            }
        }
        failure.printStackTrace();
        complain(Thread.currentThread().getName() + " met " + failure);
    }

    void complain(String text) {
        write(System.nanoTime(), "complaint", text.replaceAll("\\s+", " "));
    }

    void write(long nanos, Object... fields) {
        byte[] line = (nanos + fields(fields) + "\n").getBytes(UTF_8);
        synchronized (file) {
            try {
                file.write(line);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static String fields(Object... values) {
        var text = new StringBuilder();
        for (Object value : values) {
            text.append('\t').append(value);
        }
        return text.toString();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
