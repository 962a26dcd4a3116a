package io.trunkline.amqp.internal.mapping;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.selector.Selector;
import java.time.Instant;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.qpid.protonj2.types.DescribedType;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** A source's filters: a position, a selector and no-local. */
public final class SourceFilters {
    public static final Symbol OFFSET = Symbol.valueOf("rabbitmq:stream-offset-spec");
    private static final UnsignedLong SELECTOR_CODE = UnsignedLong.valueOf(0x468C_0000_0004L);
    private static final UnsignedLong NO_LOCAL_CODE = UnsignedLong.valueOf(0x468C_0000_0003L);
    private static final Set<Object> SELECTOR =
            Set.of(SELECTOR_CODE, Symbol.valueOf("apache.org:selector-filter:string"));
    private static final Set<Object> NO_LOCAL =
            Set.of(NO_LOCAL_CODE, Symbol.valueOf("apache.org:no-local-filter:list"));

    private SourceFilters() {}

    /** Returns the request with these filters, and notes each under the client's own name for it. */
    public static Attach apply(
            Map<Symbol, Object> filters, Attach plain, Map<Symbol, Object> inEffect, LongPredicate isTimestamp)
            throws RefusalException {
        Attach request = plain;
        for (Map.Entry<Symbol, Object> filter : filters.entrySet()) {
            Object kind = filter.getKey();
            Object value = filter.getValue();
            if (value == null) {
                continue;
            }
            if (value instanceof DescribedType described) {
                kind = OFFSET.equals(kind) ? kind : described.getDescriptor();
                value = described.getDescribed();
            }
            Termini.checkLength("filter name", String.valueOf(filter.getKey()));
            if (OFFSET.equals(kind) && value instanceof Long millis && isTimestamp.test(millis)) {
                request = request.withStart(StartPosition.fromTime(millis));
                value = Date.from(Instant.ofEpochMilli(millis));
            } else if (OFFSET.equals(kind)) {
                request = request.withStart(start(value));
            } else if (kind != null && SELECTOR.contains(kind)) {
                request = select(request, value);
            } else if (kind != null && NO_LOCAL.contains(kind)) {
                request = request.with(Attach.Option.NO_LOCAL);
                value = value instanceof String ? value : List.of();
            } else {
                throw RefusalException.unsupported("filters of the kind " + kind);
            }
            inEffect.put(filter.getKey(), new UnknownDescribedType(kind, value));
        }
        return request;
    }

    /** The request's selector and no-local, under the names of the JMS mapping. */
    public static Map<Symbol, Object> of(Attach request) {
        Map<Symbol, Object> filters = new LinkedHashMap<>();
        if (request.selector() != null) {
            filters.put(
                    Symbol.valueOf("jms-selector"),
                    new UnknownDescribedType(SELECTOR_CODE, request.selector().text()));
        }
        if (request.has(Attach.Option.NO_LOCAL)) {
            filters.put(Symbol.valueOf("no-local"), new UnknownDescribedType(NO_LOCAL_CODE, List.of()));
        }
        return filters;
    }

    private static Attach select(Attach request, @Nullable Object value) throws RefusalException {
        if (!(value instanceof String text)) {
            throw RefusalException.invalid("a selector filter holds a string");
        }
        if (text.isBlank()) {
            return request;
        }
        if (request.selector() != null) {
            throw RefusalException.invalid("a link has one selector at most; join them with AND");
        }
        try {
            return request.withSelector(Selector.parse(text));
        } catch (IllegalArgumentException e) {
            throw RefusalException.invalid(String.valueOf(e.getMessage()));
        }
    }

    private static StartPosition start(@Nullable Object offset) throws RefusalException {
        if (offset instanceof Number id && id.longValue() >= 0 && id.doubleValue() == Math.rint(id.doubleValue())) {
            return StartPosition.afterId(Math.max(id.longValue() - 1, 0));
        }
        return switch (String.valueOf(offset)) {
            case "first" -> StartPosition.afterId(0);
            case "last" -> StartPosition.LAST;
            case "next" -> StartPosition.NEXT;
            default ->
                throw RefusalException.invalid(
                        OFFSET + " takes first, last, next, an event id or a timestamp, and not '" + offset + "'");
        };
    }
}
