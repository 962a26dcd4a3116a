package io.trunkline.management.spi.log;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;

/**
 * Passes on the first few of like warnings and errors in a minute, and then says how many more there were. Records are
 * alike if they differ only in numbers and quoted names.
 */
public final class RepeatLimiter extends ExtHandler {
    static final int BURST = 10;
    static final long WINDOW_MILLIS = 60_000;
    /** Beyond this many kinds at once, new ones are counted together. */
    static final int MOST_KINDS = 1_000;

    private static final int COMPARED_CHARACTERS = 300;
    private static final Pattern VARYING = Pattern.compile("'[^']*+'|\\d++");

    final LongAdder warnings = new LongAdder();
    final LongAdder errors = new LongAdder();
    final LongAdder suppressed = new LongAdder();

    private final Map<String, Window> windows = new LinkedHashMap<>();
    private final LongSupplier clockMillis;
    private final Executor later;
    private boolean sweepDue;

    RepeatLimiter(LongSupplier clockMillis, Executor later) {
        this.clockMillis = clockMillis;
        this.later = later;
    }

    public static RepeatLimiter create() {
        return new RepeatLimiter(
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()),
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run));
    }

    @Override
    protected void doPublish(ExtLogRecord record) {
        int level = record.getLevel().intValue();
        if (level >= Level.WARNING.intValue()) {
            (level >= Level.SEVERE.intValue() ? errors : warnings).increment();
            if (!admits(record)) {
                suppressed.increment();
                return;
            }
        }
        publishToNestedHandlers(record);
    }

    @SuppressWarnings("deprecation") // its replacement needs a formatter, and would add the stack trace
    private boolean admits(ExtLogRecord record) {
        String text = String.valueOf(record.getFormattedMessage());
        String beginning = text.substring(0, Math.min(text.length(), COMPARED_CHARACTERS));
        String level = record.getLevel().getName();
        String kind =
                level + record.getLoggerName() + VARYING.matcher(beginning).replaceAll("#");
        synchronized (windows) {
            String key = windows.size() < MOST_KINDS || windows.containsKey(kind) ? kind : level;
            Window window = windows.computeIfAbsent(key, unused -> new Window(clockMillis.getAsLong(), record));
            window.lastText = beginning;
            sweepLater();
            return ++window.count <= BURST;
        }
    }

    private void sweepLater() {
        if (!sweepDue && !windows.isEmpty()) {
            sweepDue = true;
            later.execute(() -> endWindows(WINDOW_MILLIS));
        }
    }

    /** Reports what has been left out so far, as a node must before it ends. */
    public void report() {
        endWindows(0);
    }

    private void endWindows(long ageMillis) {
        List<Window> ended = new ArrayList<>();
        synchronized (windows) {
            long nowMillis = clockMillis.getAsLong();
            windows.values().removeIf(window -> nowMillis - window.sinceMillis >= ageMillis && ended.add(window));
            sweepDue = false;
            sweepLater();
        }
        ended.stream()
                .filter(window -> window.count > BURST)
                .forEach(window -> publishToNestedHandlers(window.summary()));
    }

    private static final class Window {
        final long sinceMillis;
        final Level level;
        final String category;
        long count;
        String lastText = "";

        Window(long sinceMillis, ExtLogRecord first) {
            this.sinceMillis = sinceMillis;
            level = first.getLevel();
            category = first.getLoggerName();
        }

        ExtLogRecord summary() {
            String text = "Left out " + (count - BURST) + " more like this within a minute: " + lastText;
            var record =
                    new ExtLogRecord(level, text, ExtLogRecord.FormatStyle.NO_FORMAT, RepeatLimiter.class.getName());
            record.setLoggerName(category);
            return record;
        }
    }
}
