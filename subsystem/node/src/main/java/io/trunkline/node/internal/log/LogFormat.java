package io.trunkline.node.internal.log;

import java.util.regex.Pattern;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.Level;
import org.jboss.logmanager.formatters.PatternFormatter;

/** Gives every library's records the same level names, and keeps stack traces off the console. */
final class LogFormat extends PatternFormatter {
    /** JGroups writes some traces into the message itself. */
    private static final Pattern TRACE_LINES = Pattern.compile("(?m)^(\\t+(at |\\.\\.\\. \\d+ more).*)?\\n");

    private final boolean traces;

    private LogFormat(String pattern, boolean traces) {
        super(pattern);
        this.traces = traces;
    }

    static LogFormat file() {
        return new LogFormat("%d{yyyy-MM-dd HH:mm:ss.SSS} %-5p [%c] (%t) %s%e%n", true);
    }

    static LogFormat console() {
        return new LogFormat("%d{HH:mm:ss.SSS} %-5p [%c{1}] %s%e{0}%n", false);
    }

    @Override
    public String format(ExtLogRecord record) {
        if (record.getLevel().intValue() == Level.ERROR.intValue()) {
            record.setLevel(Level.ERROR);
        } else if (record.getLevel().intValue() == Level.WARN.intValue()) {
            record.setLevel(Level.WARN);
        }
        String text = super.format(record);
        return traces ? text : TRACE_LINES.matcher(text).replaceAll("");
    }
}
