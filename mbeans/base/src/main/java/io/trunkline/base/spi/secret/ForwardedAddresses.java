package io.trunkline.base.spi.secret;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The addresses from which a tunnel or a NAT passes connections on to this node, as its operator lists them. */
public final class ForwardedAddresses {
    public static final String PROPERTY = "trunkline.forwarded.addresses";

    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";

    /** Names are not allowed, since looking one up would hold up a thread that serves sockets. */
    private static final Pattern ADDRESS =
            Pattern.compile("(\\[\\p{XDigit}*:[\\p{XDigit}:.]+]|(?:" + OCTET + "\\.){3}" + OCTET + "):(\\d{1,5})");

    private ForwardedAddresses() {}

    /** Throws an {@link IllegalArgumentException} for a mistake in the property. */
    public static List<InetSocketAddress> listed() {
        String list = System.getProperty(PROPERTY, "");
        List<InetSocketAddress> addresses = new ArrayList<>();
        for (String entry : list.isBlank() ? new String[0] : list.split(",", -1)) {
            Matcher parts = ADDRESS.matcher(entry.strip());
            int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
            InetSocketAddress address = port < 1 || port > 65_535 ? null : new InetSocketAddress(parts.group(1), port);
            if (address == null || address.isUnresolved()) {
                throw new IllegalArgumentException(
                        "%s takes IP addresses with ports, such as 192.0.2.1:7830,[::1]:7830; '%s' is not one"
                                .formatted(PROPERTY, entry));
            }
            addresses.add(address);
        }
        return addresses;
    }
}
