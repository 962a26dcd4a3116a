package io.trunkline.broker.spi.model;

/**
 * One subscriber as an operator sees it.
 *
 * @param backlog for a reader of a channel, how many ids it is behind; for a queue's consumer, what it holds
 * @param hindrance why it gets nothing now; empty if it could
 */
public record LinkFigures(
        String client, boolean browser, long credit, long unsettled, long delivered, long backlog, String hindrance) {}
