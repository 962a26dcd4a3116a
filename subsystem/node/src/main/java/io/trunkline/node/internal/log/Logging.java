package io.trunkline.node.internal.log;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.management.spi.log.LogControl;
import io.trunkline.management.spi.log.LoggingMXBean;
import io.trunkline.management.spi.log.RepeatLimiter;
import io.trunkline.management.spi.log.RotatingFile;
import io.trunkline.node.spi.NodeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.ErrorManager;
import java.util.logging.Logger;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.Level;
import org.jboss.logmanager.LogContext;
import org.jboss.logmanager.handlers.ConsoleHandler;
import org.jboss.logmanager.handlers.DelayedHandler;

/**
 * A node's two logs. The file has everything, with stack traces. The console has messages alone, and is held
 * back during boot, so that a boot that fails shows its cause and not the failures that follow from it.
 */
public final class Logging {
    /** What the node itself logs under. */
    public static final String CATEGORY = "io.trunkline.node.Node";

    private static final String LEVEL = "trunkline.log.level";
    private static final long FILE_BYTES = 20L << 20;
    private static final int OLD_FILES = 5;
    private static final long HOLD_BACK_SECONDS = 10;

    /** Their INFO records are banners, or say again what the node's own do. */
    private static final List<String> REPETITIVE =
            List.of("org.jboss.msc", "org.jboss.threads", "org.jgroups.JChannel");

    /** The logging MBean finds a level only while its logger is held. */
    private final List<Logger> configured = new ArrayList<>();

    private final DelayedHandler console = new DelayedHandler();
    private final RepeatLimiter limiter = RepeatLimiter.create();
    private boolean heldBack = true;

    private final RotatingFile file;

    private Logging(RotatingFile file) {
        this.file = file;
    }

    public static Logging start(Path file) throws IOException {
        var logging = new Logging(
                new RotatingFile(file, number("trunkline.log.file.bytes", FILE_BYTES, 1_000, Long.MAX_VALUE), (int)
                        number("trunkline.log.old.files", OLD_FILES, 1, 1_000)));
        logging.setLevels();
        // Netty would first try other logging libraries, and JBoss Modules warns of each one that is missing.
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        logging.limiter.addHandler(new FileLogHandler(logging.file));
        logging.limiter.addHandler(logging.console);
        Logger.getLogger("").addHandler(logging.limiter);
        CompletableFuture.delayedExecutor(HOLD_BACK_SECONDS, TimeUnit.SECONDS).execute(logging::showConsole);
        return logging;
    }

    public RotatingFile file() {
        return file;
    }

    /** Registers {@code trunkline:type=Logging}. */
    public void register(MBeanServer server) throws JMException {
        server.registerMBean(
                new DescribedMBean(new LogControl(LogContext.getLogContext(), limiter), LoggingMXBean.class),
                new ObjectName(LoggingMXBean.NAME));
    }

    /** Says how many repeated warnings have been left out since that was last said. */
    public void reportRepeats() {
        limiter.report();
    }

    private static long number(String property, long usual, long least, long most) throws NodeException {
        String text = System.getProperty(property, Long.toString(usual)).strip();
        long value = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
        if (value < least || value > most) {
            throw new NodeException("%s takes a whole number from %d%s, not '%s'"
                    .formatted(property, least, most == Long.MAX_VALUE ? " up" : " to " + most, text));
        }
        return value;
    }

    public synchronized void showConsole() {
        if (heldBack) {
            heldBack = false;
            console.addHandler(new ConsoleHandler(LogFormat.console()));
        }
    }

    /** Applies {@code trunkline.log.level} to everything, and {@code trunkline.log.level.CATEGORY} to a category. */
    private void setLevels() throws NodeException {
        LogContext context = LogContext.getLogContext();
        if (System.getProperty(LEVEL) == null) {
            setLevel("", Level.INFO);
            // Ratis warns of every call to a voter that is down, and the node says what matters itself.
            setLevel("org.apache.ratis", Level.ERROR);
            REPETITIVE.forEach(category -> setLevel(category, Level.WARN));
        }
        // Tracing a class's loading loads the classes that write the trace, which overflows the stack.
        setLevel("org.jboss.modules", Level.INFO);
        // Below INFO it logs each URL, and Jolokia takes an operation's arguments there, passwords among them.
        context.getLogger("com.sun.net.httpserver")
                .setFilter(record -> record.getLevel().intValue() >= Level.INFO.intValue());
        // A host with only loopback is no problem, and JGroups would say so once for each protocol.
        context.getLogger("org.jgroups.stack.Configurator")
                .setFilter(record -> !String.valueOf(record.getMessage()).startsWith("JGRP000026"));
        for (String key : System.getProperties().stringPropertyNames()) {
            if (key.equals(LEVEL) || key.startsWith(LEVEL + ".")) {
                String category = key.equals(LEVEL) ? "" : key.substring(LEVEL.length() + 1);
                String level = System.getProperty(key, "");
                try {
                    setLevel(category, context.getLevelForName(level.toUpperCase(Locale.ROOT)));
                } catch (IllegalArgumentException e) {
                    throw new NodeException(
                            "%s takes TRACE, DEBUG, INFO, WARN or ERROR, not '%s'".formatted(key, level), e);
                }
            }
        }
    }

    private void setLevel(String category, java.util.logging.Level level) {
        Logger logger = LogContext.getLogContext().getLogger(category);
        logger.setLevel(level);
        configured.add(logger);
    }

    private static final class FileLogHandler extends ExtHandler {
        private final LogFormat format = LogFormat.file();
        private final RotatingFile file;

        FileLogHandler(RotatingFile file) {
            this.file = file;
        }

        @Override
        protected void doPublish(ExtLogRecord record) {
            try {
                file.append(format.format(record));
            } catch (IOException | RuntimeException e) {
                reportError("A line is missing from the log file", e, ErrorManager.WRITE_FAILURE);
            }
        }
    }
}
