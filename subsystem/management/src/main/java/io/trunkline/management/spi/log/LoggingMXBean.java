package io.trunkline.management.spi.log;

import io.trunkline.mux.jmx.Description;

/** The node's log, as {@code trunkline:type=Logging}. */
@Description("Changes what the node logs, at once and until it stops")
public interface LoggingMXBean {
    String NAME = "trunkline:type=Logging";

    @Description("Each category that has a level of its own, as CATEGORY=LEVEL; root stands for all others")
    String[] getLevels();

    @Description("Warnings since the start, with those left out")
    long getWarnings();

    @Description("Errors since the start, with those left out")
    long getErrors();

    @Description("Warnings and errors that were left out because they repeated others")
    long getSuppressed();

    @Description("Sets the level of a category, and of those below it that have none of their own")
    void setLevel(
            @Description("A package or class, such as org.jgroups; root for all") String category,
            @Description("TRACE, DEBUG, INFO, WARN, ERROR or OFF") String level);

    @Description("Gives a category the level that it had when the node started")
    void resetLevel(@Description("A package or class; root for all") String category);
}
