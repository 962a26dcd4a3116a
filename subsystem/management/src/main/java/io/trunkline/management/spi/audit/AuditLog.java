package io.trunkline.management.spi.audit;

import io.trunkline.base.spi.jmx.AuditTrail;
import io.trunkline.base.spi.text.Json;
import io.trunkline.management.spi.log.RotatingFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One line of JSON for each management change, written when the call returns. It belongs to no logger, so no log level can
 * silence it.
 *
 * <p>{@code action} is the operation's name, {@code set} for attributes, or {@code login}. {@code reason} says why a call
 * failed or was refused. {@code skippedRefusals} counts the refusals left out since the previous line.
 */
public final class AuditLog implements AutoCloseable {
    /** Anyone can be refused as often as they like, and must not rotate the real changes away by that. */
    public static final int REFUSALS_PER_MINUTE = 20;

    private static final Logger LOG = Logger.getLogger(AuditLog.class);
    private static final int FORMAT = 1;
    private static final int LONGEST_TEXT = 500;
    private static final long FILE_BYTES = 20L << 20;
    private static final int OLD_FILES = 10;

    private final Consumer<String> lines;
    private final Closeable file;
    private final LongSupplier clockMillis;
    private final LongSupplier monotonicNanos;
    private long minute;
    private int refusals;
    private long skipped;

    public AuditLog(Consumer<String> lines, Closeable file, LongSupplier clockMillis, LongSupplier monotonicNanos) {
        this.lines = lines;
        this.file = file;
        this.monotonicNanos = monotonicNanos;
        this.clockMillis = clockMillis;
    }

    /** Appends to a file, which also gets the changes that clients make over AMQP. */
    public static AuditLog open(Path file) throws IOException {
        var out = new RotatingFile(file, FILE_BYTES, OLD_FILES);
        var log = new AuditLog(
                line -> {
                    try {
                        out.append(line);
                    } catch (IOException e) {
                        LOG.errorf("A change is missing from %s, which cannot be written: %s", file, e);
                    }
                },
                out,
                System::currentTimeMillis,
                System::nanoTime);
        AuditTrail.sendTo(change -> log.done(
                new ManagementCaller(change.user(), change.host(), "amqp"),
                change.target(),
                change.action(),
                change.arguments()));
        return log;
    }

    public void done(ManagementCaller by, String target, String action, Map<String, String> arguments) {
        write(by, target, action, arguments, "done", "");
    }

    public void failed(
            ManagementCaller by, String target, String action, Map<String, String> arguments, String reason) {
        write(by, target, action, arguments, "failed", reason);
    }

    public synchronized void refused(
            ManagementCaller by, String target, String action, Map<String, String> arguments, String reason) {
        long now = TimeUnit.NANOSECONDS.toMinutes(monotonicNanos.getAsLong());
        refusals = now == minute ? Math.min(refusals, REFUSALS_PER_MINUTE) + 1 : 1;
        minute = now;
        if (refusals > REFUSALS_PER_MINUTE) {
            skipped++;
        } else {
            write(by, target, action, arguments, "refused", reason);
        }
    }

    private synchronized void write(
            ManagementCaller by,
            String target,
            String action,
            Map<String, String> arguments,
            String outcome,
            String reason) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("v", FORMAT);
        entry.put("time", Instant.ofEpochMilli(clockMillis.getAsLong()).toString());
        entry.put("user", by.user);
        entry.put("host", by.host);
        entry.put("via", by.via);
        entry.put("target", cut(target));
        entry.put("action", cut(action));
        Map<String, Object> brief = new LinkedHashMap<>();
        arguments.forEach((name, value) -> brief.put(cut(name), cut(value)));
        entry.put("arguments", brief);
        entry.put("outcome", outcome);
        if (!reason.isEmpty()) {
            entry.put("reason", cut(reason));
        }
        if (skipped > 0) {
            entry.put("skippedRefusals", skipped);
            skipped = 0;
        }
        lines.accept(Json.write(entry) + "\n");
    }

    private static String cut(@Nullable String given) {
        String text = String.valueOf(given);
        return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
    }

    @Override
    public void close() throws IOException {
        AuditTrail.sendTo(change -> {});
        file.close();
    }
}
