package io.trunkline.router.internal;

import io.trunkline.messaging.internal.link.Attach;
import io.trunkline.messaging.internal.link.Start;

/** The options that ride on a subscriber's address, as in {@code prices?after=40}. */
final class AddressOptions {
    private static final int LONGEST_ADDRESS = 1024;

    private AddressOptions() {}

    /** The request with its options taken off the address. */
    static Attach apply(Attach request, boolean subscriber) {
        String address = request.address();
        if (address.length() > LONGEST_ADDRESS) {
            throw new IllegalArgumentException(
                    "an address of " + address.length() + " characters is over the limit of " + LONGEST_ADDRESS);
        }
        int mark = address.indexOf('?');
        if (mark < 0) {
            return request;
        }
        Start start = request.start();
        for (String option : address.substring(mark + 1).split("&", -1)) {
            if (option.isEmpty()) {
                continue;
            }
            String[] parts = option.split("=", 2);
            if (!subscriber || !parts[0].equals("after")) {
                throw new IllegalArgumentException("address '" + address + "' has the unknown option '" + parts[0]
                        + "'; " + (subscriber ? "a subscriber can use 'after'" : "a publisher takes none"));
            }
            if (parts.length < 2 || !parts[1].matches("[0-9]{1,18}")) {
                throw new IllegalArgumentException(
                        "option 'after' of address '" + address + "' needs an event id, or 0 for all events");
            }
            if (start.kind() != Start.Kind.UNSTATED) {
                throw new IllegalArgumentException(
                        "address '" + address + "' has option 'after', and another position is given too; keep one");
            }
            start = Start.afterId(Long.parseLong(parts[1]));
        }
        return new Attach(address.substring(0, mark), request.wants(), start, request.browse(), request.client());
    }
}
