package io.trunkline.management.spi.log;

import io.trunkline.mux.jmx.Description;

/** The node's log, as {@code trunkline:type=Logging}. */
@Description("Changes the node's log levels. A change applies at once, and lasts until the node stops")
public interface LoggingMXBean {
    String NAME = "trunkline:type=Logging";

    @Description("Each category that has a level of its own, as CATEGORY=LEVEL; root stands for all others")
    String[] getLevels();

    @Description("Warnings since the start, including those left out of the log")
    long getWarnings();

    @Description("Errors since the start, including those left out of the log")
    long getErrors();

    @Description("Warnings and errors that were left out of the log because they repeated earlier ones")
    long getSuppressed();

    @Description("Sets the level of a category, and of those below it that have none of their own")
    void setLevel(
            @Description("A package or class, such as org.jgroups, or root for all") String category,
            @Description("TRACE, DEBUG, INFO, WARN, ERROR or OFF") String level);

    @Description("Returns a category to the level that it had when the node started")
    void resetLevel(@Description("A package or class, or root for all") String category);
}
