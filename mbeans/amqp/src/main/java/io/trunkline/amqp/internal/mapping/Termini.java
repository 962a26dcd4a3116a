package io.trunkline.amqp.internal.mapping;

import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** Reads what sources and targets have in common: an address and a kind of node. */
public final class Termini {
    public static final Symbol TOPIC = Symbol.valueOf("topic");

    private static final Symbol QUEUE = Symbol.valueOf("queue");
    private static final Symbol TEMPORARY_QUEUE = Symbol.valueOf("temporary-queue");
    private static final Symbol TEMPORARY_TOPIC = Symbol.valueOf("temporary-topic");

    private Termini() {}

    public static boolean has(Symbol @Nullable [] capabilities, Symbol wanted) {
        return capabilities != null && Arrays.asList(capabilities).contains(wanted);
    }

    public static Wants wants(Symbol @Nullable [] capabilities) {
        boolean queue = has(capabilities, QUEUE) || has(capabilities, TEMPORARY_QUEUE);
        if (queue == (has(capabilities, TOPIC) || has(capabilities, TEMPORARY_TOPIC))) {
            return Wants.ANY;
        }
        return queue ? Wants.QUEUE : Wants.CHANNEL;
    }

    public static boolean isTemporary(Symbol @Nullable [] capabilities) {
        return has(capabilities, TEMPORARY_QUEUE) || has(capabilities, TEMPORARY_TOPIC);
    }

    /** For an answer: those of these capabilities that name the kind of node, if they agree on one. */
    public static Symbol @Nullable [] kinds(Symbol @Nullable [] capabilities) {
        return wants(capabilities) == Wants.ANY
                ? null
                : Stream.of(QUEUE, TOPIC, TEMPORARY_QUEUE, TEMPORARY_TOPIC)
                        .filter(kind -> has(capabilities, kind))
                        .toArray(Symbol[]::new);
    }

    /** First use must not make a lasting store for a client that means a temporary one. */
    public static String address(@Nullable String address, boolean temporary) throws RefusalException {
        if (address == null) {
            throw RefusalException.invalid("a link that receives needs a source address");
        }
        checkLength("address", address);
        if (temporary && !address.startsWith(AddressSpace.DYNAMIC_PREFIX)) {
            throw new RefusalException(LinkError.notFound("no temporary queue or topic is named '" + address + "'"));
        }
        return address;
    }

    /** From an attach's max-message-size, where none and 0 mean no limit. */
    public static long mostMessageBytes(@Nullable Number stated) {
        return stated == null || stated.longValue() <= 0 ? Long.MAX_VALUE : stated.longValue();
    }

    public static String withoutOptions(String address) {
        int mark = address.indexOf('?');
        return mark < 0 ? address : address.substring(0, mark);
    }

    public static void checkLength(String what, String text) throws RefusalException {
        if (text.length() > ListenerLimits.NAME_CHARS) {
            throw RefusalException.invalid("the link's " + what + " has " + text.length() + " characters, and may have "
                    + ListenerLimits.NAME_CHARS);
        }
    }

    /** The address of the client's own terminus, which means nothing here and is only repeated. */
    public static @Nullable String repeat(@Nullable String address) {
        return address == null || address.length() > ListenerLimits.NAME_CHARS ? null : address;
    }
}
