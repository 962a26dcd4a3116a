package io.trunkline.cli.internal.node;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.jboss.logmanager.Level;
import org.jboss.logmanager.LogContext;
import org.jboss.logmanager.handlers.ConsoleHandler;
import org.jboss.logmanager.handlers.DelayedHandler;
import org.jboss.logmanager.handlers.SizeRotatingFileHandler;

/**
 * A node's two logs. The file has everything, with stack traces. The console has messages alone, and is held
 * back during boot, so that a boot that fails shows its cause and not the failures that follow from it.
 */
final class Logging {
    private static final String LEVEL = "trunkline.log.level";
    private static final long FILE_BYTES = 20L << 20;
    private static final int OLD_FILES = 5;
    private static final long HOLD_BACK_SECONDS = 10;

    /** Their INFO records are banners, or say again what the node's own do. */
    private static final List<String> REPETITIVE =
            List.of("org.jboss.msc", "org.jboss.threads", "org.jgroups.JChannel");

    private final DelayedHandler console = new DelayedHandler();
    private boolean heldBack = true;

    private Logging() {}

    static Logging start(Path file) throws CommandException, IOException {
        setLevels();
        // Netty would first try other logging libraries, and JBoss Modules warns of each one that is missing.
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        Files.createDirectories(file.getParent());
        var rotating = new SizeRotatingFileHandler(file.toFile(), true, FILE_BYTES, OLD_FILES);
        rotating.setEncoding("UTF-8");
        rotating.setFormatter(LogFormat.file());
        var logging = new Logging();
        Logger root = Logger.getLogger("");
        root.addHandler(rotating);
        root.addHandler(logging.console);
        CompletableFuture.delayedExecutor(HOLD_BACK_SECONDS, TimeUnit.SECONDS).execute(logging::showConsole);
        return logging;
    }

    synchronized void showConsole() {
        if (heldBack) {
            heldBack = false;
            console.addHandler(new ConsoleHandler(LogFormat.console()));
        }
    }

    /** Applies {@code trunkline.log.level} to everything, and {@code trunkline.log.level.CATEGORY} to a category. */
    private static void setLevels() throws CommandException {
        LogContext context = LogContext.getLogContext();
        if (System.getProperty(LEVEL) == null) {
            REPETITIVE.forEach(category -> context.getLogger(category).setLevel(Level.WARN));
        }
        // A host with only loopback is no problem, and JGroups would say so once for each protocol.
        context.getLogger("org.jgroups.stack.Configurator")
                .setFilter(record -> !String.valueOf(record.getMessage()).startsWith("JGRP000026"));
        for (String key : System.getProperties().stringPropertyNames()) {
            if (key.equals(LEVEL) || key.startsWith(LEVEL + ".")) {
                String category = key.equals(LEVEL) ? "" : key.substring(LEVEL.length() + 1);
                String level = System.getProperty(key, "");
                try {
                    context.getLogger(category).setLevel(context.getLevelForName(level.toUpperCase(Locale.ROOT)));
                } catch (IllegalArgumentException e) {
                    throw new CommandException(
                            "%s takes TRACE, DEBUG, INFO, WARN or ERROR, not '%s'".formatted(key, level), e);
                }
            }
        }
    }
}
