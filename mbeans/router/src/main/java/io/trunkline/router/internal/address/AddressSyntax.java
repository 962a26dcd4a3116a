package io.trunkline.router.internal.address;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** The forms of address that say where they are: {@code _local/NAME} and {@code _topo/0/ROUTER/NAME}. */
public final class AddressSyntax {
    public static final int LONGEST_ADDRESS = 1024;
    public static final int LONGEST_ROUTER_ID = 128;

    private static final String LOCAL = "_local/";
    private static final String AREA = AddressSpace.DYNAMIC_PREFIX + "0/";
    private static final String ALL = "all";
    private static final String DYNAMIC = "temp.";
    private static final Pattern ROUTER_ID = Pattern.compile("[\\w.:%~-]{1," + LONGEST_ROUTER_ID + "}");

    /** A name on one router. */
    public record Place(String router, String name) {
        /** Whether only a dynamic node can have it. */
        public boolean isDynamic() {
            return name.startsWith(DYNAMIC);
        }
    }

    private AddressSyntax() {}

    public static AddressClass classOf(String address) {
        if (address.startsWith(LOCAL) || address.equals(Routing.MANAGEMENT)) {
            return AddressClass.LOCAL;
        }
        if (!address.startsWith(AddressSpace.DYNAMIC_PREFIX)) {
            return AddressClass.MOBILE;
        }
        return address.startsWith(AREA + ALL + "/") ? AddressClass.AREA : AddressClass.TOPOLOGICAL;
    }

    /** Nothing unless it is a whole topological or area address. */
    public static Optional<Place> place(String address) {
        int slash = address.indexOf('/', AREA.length());
        return address.startsWith(AREA) && slash > AREA.length() && slash < address.length() - 1
                ? Optional.of(new Place(address.substring(AREA.length(), slash), address.substring(slash + 1)))
                : Optional.empty();
    }

    /** The local address that a local, topological or area address ends in; any other as it is. */
    public static String local(String address) {
        String local = place(address)
                .filter(place -> !place.isDynamic())
                .map(place -> LOCAL + place.name())
                .orElse(address);
        return local.equals(LOCAL + Routing.MANAGEMENT) ? Routing.MANAGEMENT : local;
    }

    public static String dynamic(String router, UUID unique) {
        return AREA + router + "/" + DYNAMIC + unique;
    }

    public static boolean isRouterId(String text) {
        return ROUTER_ID.matcher(text).matches() && !text.equals(ALL);
    }

    /** A node's name as one word of an address. One that is such a word already stays as it is. */
    public static String routerId(String nodeName) {
        if (isRouterId(nodeName)) {
            return nodeName;
        }
        String plain = nodeName.replaceAll("[^\\w.:-]", "_");
        String digest = UUID.nameUUIDFromBytes(nodeName.getBytes(UTF_8)).toString();
        return plain.substring(0, Math.min(plain.length(), LONGEST_ROUTER_ID / 2)) + "~" + digest.substring(0, 8);
    }
}
