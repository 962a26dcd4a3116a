package io.trunkline.router.internal.wire;

import org.jspecify.annotations.Nullable;

/**
 * The records of protocol version 3. A frame holds whole records, each a code and its fields. Numbers are unsigned and
 * of variable length, seven bits a byte; text is a length and UTF-8. A body is a length, then the bytes if there are up
 * to {@link RecordEncoder#PIECE_BYTES}, or else {@link #PIECE} records with only control records between them.
 */
public enum RecordType {
    /** The first record: magic, lowest and highest version, router id, and the cost if this end has dialled, else 0. */
    HELLO(1),
    /** The last record: the reason. */
    GOODBYE(2),
    PING(3),
    /** The new cost, from the end that has dialled. */
    COST(4),
    /** An entry of the next update: key, count, measure. */
    ENTRY(5),
    /** Origin, incarnation, sequence, whole. */
    UPDATE(6),
    /** The origin whose whole profile is wanted. */
    ASK(7),

    /** The sender takes the receiver for a member of its cluster. The records up to {@link #FORGET} need one from each. */
    JOIN(8),
    /** The name of a store that the sender has. */
    HOLD(9),
    /** The holds so far are all of the sender's stores. */
    LISTED(10),
    /** The name of a store or claim that the sender has no more. */
    RELEASE(11),
    /** A rising number, and the name of a store that the sender wants to create. */
    CLAIM(12),
    /** The number of a claim. */
    CLAIM_SEEN(13),
    /** A third node that the sender cannot reach, and the name of a store that it had. */
    HEARSAY(14),
    /** A third node that is gone for good. */
    FORGET(15),
    /** The publisher of the bodies that follow. */
    USER(16),
    /** Length and bytes. */
    PIECE(17),
    /** Of the messages that follow: flow id, address, treatment, and a multicast's ingress router or else the target. */
    FLOW(18),
    /** Hops so far, and a body. A connection's messages are numbered from 0. */
    MESSAGE(19),
    /** Flow id, and bytes that are out of the receiver's memory. */
    FREED(20),
    /** A settlement of messages: first, count, outcome, reason. */
    SETTLED(21),

    /**
     * A message of {@code links.proto}, or its end, which is the whole rest of a frame. No other record is in that frame.
     */
    LINK_FRAME(64),
    /** The same for an earlier part of such a message. */
    LINK_PART(65);

    /** The protocols that share a connection. They hear of its start and its end in this order. */
    public enum Protocol {
        /** The handshake, the heartbeat, the link-state protocol, and the parts of bodies. */
        CONNECTION,
        MESSAGES,
        LINKS,
        STORE_NAMES
    }

    private static final @Nullable RecordType[] BY_CODE = new RecordType[256];

    static {
        for (RecordType type : values()) {
            BY_CODE[type.code] = type;
        }
    }

    private final int code;

    RecordType(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public Protocol protocol() {
        return switch (this) {
            case HELLO, GOODBYE, PING, COST, ENTRY, UPDATE, ASK, USER, PIECE -> Protocol.CONNECTION;
            case JOIN, HOLD, LISTED, RELEASE, CLAIM, CLAIM_SEEN, HEARSAY, FORGET -> Protocol.STORE_NAMES;
            case FLOW, MESSAGE, FREED, SETTLED -> Protocol.MESSAGES;
            case LINK_FRAME, LINK_PART -> Protocol.LINKS;
        };
    }

    static RecordType of(int code) {
        RecordType type = BY_CODE[code];
        if (type == null) {
            throw new RouterProtocolException("a record has the unknown code " + code);
        }
        return type;
    }
}
