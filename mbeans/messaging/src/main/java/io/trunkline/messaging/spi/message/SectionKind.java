package io.trunkline.messaging.spi.message;

import org.jspecify.annotations.Nullable;

/** The sections of a message, in the order in which they must come. */
enum SectionKind {
    HEADER(0x70, "header:list"),
    DELIVERY_ANNOTATIONS(0x71, "delivery-annotations:map"),
    MESSAGE_ANNOTATIONS(0x72, "message-annotations:map"),
    PROPERTIES(0x73, "properties:list"),
    APPLICATION_PROPERTIES(0x74, "application-properties:map"),
    DATA(0x75, "data:binary"),
    SEQUENCE(0x76, "amqp-sequence:list"),
    VALUE(0x77, "amqp-value:*"),
    FOOTER(0x78, "footer:map");

    private static final SectionKind[] ALL = values();

    final int code;
    private final String symbol;

    SectionKind(int code, String name) {
        this.code = code;
        symbol = "amqp:" + name;
    }

    /** Reads a section's descriptor, and checks that it may stand here and that its value has the right type. */
    static SectionKind read(AmqpScanner in, @Nullable SectionKind previous) {
        if (in.code() != 0) {
            throw in.malformed("a section has no descriptor");
        }
        SectionKind part = identify(in);
        if (previous != null && !part.mayFollow(previous)) {
            throw in.malformed("section " + part.symbol + " cannot follow " + previous.symbol);
        }
        if (!part.holds(in.peek())) {
            throw in.malformed("section " + part.symbol + " holds a value of another type");
        }
        return part;
    }

    private static SectionKind identify(AmqpScanner in) {
        int type = in.peek();
        String symbol = type == 0xA3 || type == 0xB3 ? in.symbol() : null;
        long code = type == 0x53 || type == 0x80 ? in.unsigned(in.code() == 0x53 ? 1 : Long.BYTES) : -1;
        for (SectionKind part : ALL) {
            if (part.code == code || part.symbol.equals(symbol)) {
                return part;
            }
        }
        throw in.malformed("a section is of no known kind");
    }

    private boolean mayFollow(SectionKind previous) {
        if (isBody() && previous.isBody()) {
            return this == previous && this != VALUE;
        }
        return code > previous.code;
    }

    private boolean isBody() {
        return this == DATA || this == SEQUENCE || this == VALUE;
    }

    private boolean holds(int type) {
        return switch (this) {
            case VALUE -> true;
            case DATA -> type == 0xA0 || type == 0xB0 || type == AmqpScanner.NULL;
            case HEADER, PROPERTIES, SEQUENCE -> type == 0x45 || type == 0xC0 || type == 0xD0;
            default -> type == 0xC1 || type == 0xD1 || type == AmqpScanner.NULL;
        };
    }
}
