package io.trunkline.security.spi.acl;

import io.netty.util.NetUtil;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A range of IP addresses. Names are never looked up, since a lookup blocks and its answer can be forged. */
public final class HostRange {
    static final HostRange ANY = new HostRange(new byte[0], 0);
    private static final Pattern STARRED = Pattern.compile("((?:[0-9]{1,3}\\.){1,3})\\*(?:\\.\\*){0,2}");
    private static final Pattern RANGE = Pattern.compile("([^/]+)(?:/([0-9]{1,3}))?");
    private static final int IPV4_BYTES = 4;
    private static final byte LOOPBACK_NETWORK = 127;
    private static final byte[] IPV4_IN_IPV6 = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};

    private final byte[] network;
    private final int bits;

    private HostRange(byte[] address, int bits) {
        network = masked(address, bits);
        this.bits = bits;
    }

    /** Takes {@code *}, an address, {@code 10.1.0.0/16} or {@code 10.1.*}. */
    public static HostRange parse(String given) {
        String text = given.strip();
        if (text.isEmpty() || text.equals(AccessText.ANY)) {
            return ANY;
        }
        Matcher starred = STARRED.matcher(text);
        if (starred.matches()) {
            int parts = (int) starred.group(1).chars().filter(c -> c == '.').count();
            text = starred.group(1) + "0.".repeat(IPV4_BYTES - 1 - parts) + "0/" + parts * Byte.SIZE;
        }
        Matcher range = RANGE.matcher(text);
        byte[] address = range.matches() ? address(range.group(1)) : new byte[0];
        int most = address.length * Byte.SIZE;
        int bits = most == 0 || range.group(2) == null ? most : Integer.parseInt(range.group(2));
        if (most == 0 || bits > most) {
            throw new IllegalArgumentException("host " + AccessText.quoted(given)
                    + " is no IP address or range, and names are not looked up; write it like 127.0.0.1, ::1,"
                    + " 10.1.0.0/16, 10.1.* or *");
        }
        return new HostRange(address, bits);
    }

    /** Empty if the text is no address. */
    public static byte[] address(String text) {
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(text);
        if (bytes == null) {
            return new byte[0];
        }
        int prefix = IPV4_IN_IPV6.length;
        boolean mapped = bytes.length > prefix && Arrays.equals(bytes, 0, prefix, IPV4_IN_IPV6, 0, prefix);
        return mapped ? Arrays.copyOfRange(bytes, prefix, bytes.length) : bytes;
    }

    /** The same for all addresses that one machine can freely choose from: loopback, or an IPv6 network. */
    public static String origin(String host) {
        byte[] bytes = address(host);
        boolean version4 = bytes.length == Integer.BYTES;
        if (bytes.length == 0 || (version4 && bytes[0] != LOOPBACK_NETWORK)) {
            return host;
        }
        // IPv6's loopback lies in the network of all zeros.
        return HexFormat.of().formatHex(version4 ? new byte[Long.BYTES] : Arrays.copyOf(bytes, Long.BYTES));
    }

    private static byte[] masked(byte[] address, int bits) {
        byte[] kept = new byte[address.length];
        for (int i = 0; i * Byte.SIZE < bits; i++) {
            kept[i] = (byte) (address[i] & (0xFF00 >> Math.min(Byte.SIZE, bits - i * Byte.SIZE)));
        }
        return kept;
    }

    boolean contains(byte[] address) {
        return network.length == 0
                || (address.length == network.length && Arrays.equals(masked(address, bits), network));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HostRange hosts && bits == hosts.bits && Arrays.equals(network, hosts.network);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(network) + bits;
    }

    @Override
    public String toString() {
        return network.length == 0
                ? AccessText.ANY
                : NetUtil.bytesToIpAddress(network) + (bits == network.length * Byte.SIZE ? "" : "/" + bits);
    }
}
