package io.trunkline.management.spi.log;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.jboss.logmanager.LogContext;
import org.jboss.logmanager.Logger;
import org.jspecify.annotations.Nullable;

/** The levels of a log context, as an MBean. */
public final class LogControl implements LoggingMXBean {
    static final int MOST_CATEGORIES = 1_000;

    private static final String ROOT = "root";
    private static final List<String> LEVELS = List.of("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "OFF");
    private static final Pattern CATEGORY = Pattern.compile("[^\\s=\\p{Cc}]{1,255}");

    private final LogContext context;
    private final RepeatLimiter limiter;
    private final Map<String, Level> atStart;

    /** A level outlives its logger, but the context lists only the loggers that someone still holds. */
    private final Map<String, Logger> held = new HashMap<>();

    /** The levels that are set now are those to which a reset returns. */
    public LogControl(LogContext context, RepeatLimiter limiter) {
        this.context = context;
        this.limiter = limiter;
        atStart = ownLevels();
        atStart.keySet().forEach(name -> held.put(name, context.getLogger(name)));
    }

    @Override
    public String[] getLevels() {
        return ownLevels().entrySet().stream()
                .map(entry -> (entry.getKey().isEmpty() ? ROOT : entry.getKey()) + "="
                        + entry.getValue().getName())
                .toArray(String[]::new);
    }

    @Override
    public long getWarnings() {
        return limiter.warnings.sum();
    }

    @Override
    public long getErrors() {
        return limiter.errors.sum();
    }

    @Override
    public long getSuppressed() {
        return limiter.suppressed.sum();
    }

    @Override
    public synchronized void setLevel(@Nullable String category, @Nullable String level) {
        String name = loggerName(category);
        String word = levelNamed(level);
        Map<String, Level> levels = ownLevels();
        if (levels.size() >= MOST_CATEGORIES && !levels.containsKey(name)) {
            throw new IllegalStateException(MOST_CATEGORIES + " categories have levels of their own; reset some first");
        }
        held.computeIfAbsent(name, context::getLogger).setLevel(context.getLevelForName(word));
    }

    @Override
    public synchronized void resetLevel(@Nullable String category) {
        String name = loggerName(category);
        Logger logger = context.getLoggerIfExists(name);
        if (logger != null) {
            logger.setLevel(atStart.get(name));
        }
        if (!atStart.containsKey(name)) {
            held.remove(name);
        }
    }

    /** Returns the level's name in capitals, or throws if there is no such level. */
    public static String levelNamed(@Nullable String level) {
        String word = String.valueOf(level).strip().toUpperCase(Locale.ROOT);
        if (!LEVELS.contains(word)) {
            throw new IllegalArgumentException(
                    "the level is one of " + String.join(", ", LEVELS) + ", not '" + level + "'");
        }
        return word;
    }

    private static String loggerName(@Nullable String category) {
        if (category == null || !CATEGORY.matcher(category).matches()) {
            throw new IllegalArgumentException(
                    "a category is a package or class such as org.jgroups, or root for all, not '" + category + "'");
        }
        return category.equals(ROOT) ? "" : category;
    }

    private Map<String, Level> ownLevels() {
        Map<String, Level> levels = new TreeMap<>();
        List<String> names = Collections.list(context.getLoggerNames());
        names.add("");
        for (String name : names) {
            Level level = context.getLogger(name).getLevel();
            if (level != null) {
                levels.put(name, level);
            }
        }
        return levels;
    }
}
