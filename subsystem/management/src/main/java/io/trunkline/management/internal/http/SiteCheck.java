package io.trunkline.management.internal.http;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import io.trunkline.management.spi.access.PortExposure;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps other sites' pages from using an operator's browser against the node: by a name of their own that they point at
 * its address, which shows in Host, or by a direct call, which shows in Origin. It runs before the password is asked for.
 *
 * <p>Host may be an IP address, {@code localhost}, the machine's name, the name given to {@code --bind}, or a name in the
 * certificate or in {@link #HOSTS}. Origin must be absent, or the request's own scheme, host and port.
 */
public final class SiteCheck extends Filter {
    /** The system property with further names of the node, such as a proxy's. */
    static final String HOSTS = "trunkline.http.hosts";

    private static final Pattern AUTHORITY = Pattern.compile("(\\[[0-9a-f:.]+]|[a-z0-9_.-]+?)\\.?(?::\\d{1,5})?");
    private static final Pattern LOCAL_OR_ADDRESS = Pattern.compile("localhost|\\[.*|\\d{1,3}(?:\\.\\d{1,3}){3}");
    private static final int MOST_CHARS = 300;

    private final PortExposure exposure;
    private final Set<String> listed = Stream.of(System.getProperty(HOSTS, "").split(","))
            .map(name -> lower(name.strip()))
            .collect(Collectors.toUnmodifiableSet());

    public SiteCheck(PortExposure exposure) {
        this.exposure = exposure;
    }

    @Override
    public String description() {
        return "Checks Host and Origin";
    }

    @Override
    public void doFilter(HttpExchange exchange, Chain chain) throws IOException {
        List<String> hosts = exchange.getRequestHeaders().getOrDefault("Host", List.of());
        List<String> origins = exchange.getRequestHeaders().getOrDefault("Origin", List.of());
        if (!hosts.stream().allMatch(this::isOurs)) {
            refuse(
                    exchange,
                    "This node does not go by that Host. Use its address, or run it with -D" + HOSTS + "=NAME");
        } else if (!origins.stream().allMatch(origin -> isOwnPage(lower(origin), hosts))) {
            refuse(exchange, "Pages from another Origin may not call this node");
        } else {
            chain.doFilter(exchange);
        }
    }

    private boolean isOurs(String authority) {
        return nameIn(authority)
                .filter(name -> LOCAL_OR_ADDRESS.matcher(name).matches()
                        || isAmong(name, listed)
                        || isAmong(name, exposure.hostNames().get()))
                .isPresent();
    }

    /** A proxy that was listed may end TLS itself, so its pages come under either scheme. */
    private boolean isOwnPage(String origin, List<String> hosts) {
        if (hosts.size() != 1) {
            return false;
        }
        String host = lower(hosts.get(0));
        boolean proxy = nameIn(host).filter(name -> isAmong(name, listed)).isPresent();
        return origin.equals((exposure.tls().isPresent() ? "https://" : "http://") + host)
                || (proxy && origin.equals("https://" + host));
    }

    private static Optional<String> nameIn(String authority) {
        Matcher parts = AUTHORITY.matcher(lower(authority));
        return authority.length() <= MOST_CHARS && parts.matches() ? Optional.of(parts.group(1)) : Optional.empty();
    }

    private static boolean isAmong(String name, Set<String> names) {
        String wildcard = name.replaceFirst("^[^.]+\\.", "*.");
        return names.stream().map(SiteCheck::lower).anyMatch(own -> own.equals(name) || own.equals(wildcard));
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    private static void refuse(HttpExchange exchange, String reason) throws IOException {
        HttpReplies.send(exchange, 403, "text/plain", reason + "\n");
    }
}
