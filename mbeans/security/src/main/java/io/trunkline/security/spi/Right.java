package io.trunkline.security.spi;

/** What an access list can allow. */
public enum Right {
    PUBLISH,
    SUBSCRIBE,
    /** Browsing a queue. */
    PEEK,
    PURGE,
    MANAGE
}
