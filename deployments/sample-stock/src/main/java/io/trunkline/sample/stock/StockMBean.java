package io.trunkline.sample.stock;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** What a JMX console sees of the stock. */
@Description("A stock of items that cannot be oversold. It is an ordered service, so it needs voters")
public interface StockMBean {
    @Description("The items left, as far as this node has applied the changes. It fails until the node has the state")
    long getAvailable() throws InterruptedException;

    @ReadOnly
    @Description("The items left after every change that has returned on any node. It fails without a majority")
    long count() throws InterruptedException;

    @Description("Adds n items, and returns once a majority has stored that")
    void restock(@Description("How many; at least 1") long n) throws InterruptedException;

    @Description("Takes n items if that many are left, and returns whether it did")
    boolean reserve(@Description("How many; at least 1") long n) throws InterruptedException;
}
