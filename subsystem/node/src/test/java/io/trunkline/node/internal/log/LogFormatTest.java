package io.trunkline.node.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.logging.Level;
import org.jboss.logmanager.ExtLogRecord;
import org.junit.jupiter.api.Test;

class LogFormatTest {
    @Test
    void traceInsideAMessageGoesToTheFileAlone() {
        ExtLogRecord record = record(Level.WARNING, "failed: closed\n\tat a.B.c(B.java:1)\n\t... 3 more\n");
        assertThat(LogFormat.console().format(record)).endsWith(" WARN  [TCP] failed: closed\n");
        assertThat(LogFormat.file().format(record)).contains("\tat a.B.c");
    }

    @Test
    void consoleNamesAnExceptionWithoutItsTrace() {
        ExtLogRecord record = record(Level.SEVERE, "failed");
        record.setThrown(new IOException("closed"));
        assertThat(LogFormat.console().format(record))
                .contains(" ERROR ", "closed")
                .hasLineCount(1);
    }

    private static ExtLogRecord record(Level level, String message) {
        var record = new ExtLogRecord(level, message, LogFormatTest.class.getName());
        record.setLoggerName("org.jgroups.protocols.TCP");
        return record;
    }
}
