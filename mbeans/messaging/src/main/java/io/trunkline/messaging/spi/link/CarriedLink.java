package io.trunkline.messaging.spi.link;

/** An inlet or outlet whose destination is on another node. */
public interface CarriedLink {
    /** Why it takes no part in transactions, and what the client can do. */
    String whyNoTransactions();
}
