package io.trunkline.router.internal.address;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import java.util.Map;

/** The options that ride on an address, as in {@code prices?after=40}. */
public final class AddressOptions {

    private static final Map<String, Attach.Option> SWITCHES =
            Map.of("delta", Attach.Option.DELTA, "conflate", Attach.Option.CONFLATE, "marker", Attach.Option.MARKER);

    private AddressOptions() {}

    /** The request with its options taken off the address. */
    public static Attach apply(Attach request, boolean subscriber) {
        String address = request.address();
        if (address.length() > AddressSyntax.LONGEST_ADDRESS) {
            throw new IllegalArgumentException("an address of " + address.length() + " characters is over the limit of "
                    + AddressSyntax.LONGEST_ADDRESS);
        }
        int mark = address.indexOf('?');
        if (mark < 0) {
            return request;
        }
        Attach plain = request.withAddress(address.substring(0, mark));
        for (String option : address.substring(mark + 1).split("&", -1)) {
            if (option.isEmpty()) {
                continue;
            }
            String[] parts = option.split("=", 2);
            String name = parts[0];
            String value = parts.length < 2 ? "" : parts[1];
            Attach.Option flag = subscriber ? SWITCHES.get(name) : name.equals("keyed") ? Attach.Option.KEYED : null;
            if (flag == null && !(subscriber && name.equals("after"))) {
                throw new IllegalArgumentException("address '" + address + "' has the unknown option '" + name + "'; "
                        + (subscriber
                                ? "a subscriber can use 'after', 'delta', 'conflate' and 'marker'"
                                : "a publisher can use 'keyed'"));
            }
            if (flag == null) {
                plain = plain.withStart(position(address, value, plain.start()));
            } else if (value.equalsIgnoreCase("true")) {
                plain = plain.with(flag);
            } else if (!value.equalsIgnoreCase("false")) {
                throw new IllegalArgumentException("option '" + name + "' of address '" + address
                        + "' needs true or false, as in " + name + "=true");
            }
        }
        return plain;
    }

    private static StartPosition position(String address, String value, StartPosition before) {
        if (!value.matches("[0-9]{1,18}")) {
            throw new IllegalArgumentException(
                    "option 'after' of address '" + address + "' needs an event id, or 0 for all events");
        }
        if (before.kind() != StartPosition.Kind.UNSTATED) {
            throw new IllegalArgumentException(
                    "address '" + address + "' has option 'after', and another position is given too; keep one");
        }
        return StartPosition.afterId(Long.parseLong(value));
    }
}
