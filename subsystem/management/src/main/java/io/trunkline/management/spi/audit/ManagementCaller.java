package io.trunkline.management.spi.audit;

import com.sun.net.httpserver.HttpExchange;
import java.util.Optional;

/** Who is at the other end of a JMX connection or an HTTP request. */
public final class ManagementCaller {
    private static final ThreadLocal<ManagementCaller> CALLING = new ThreadLocal<>();

    public final String user;
    final String host;
    /** jmx, http or cli. */
    public volatile String via;

    public ManagementCaller(String user, String host, String via) {
        this.user = user;
        this.host = host;
        this.via = via;
    }

    public static ManagementCaller of(HttpExchange exchange) {
        return new ManagementCaller(exchange.getPrincipal().getUsername(), hostOf(exchange), "http");
    }

    public static String hostOf(HttpExchange exchange) {
        return exchange.getRemoteAddress().getAddress().getHostAddress();
    }

    /** The one whose call this thread is serving; none for code inside the node. */
    public static Optional<ManagementCaller> calling() {
        return Optional.ofNullable(CALLING.get());
    }

    public static boolean callerIsReadOnly() {
        return calling().filter(ManagementCaller::isReadOnly).isPresent();
    }

    /** Makes this the calling visitor, and returns what undoes that. */
    public Runnable enter() {
        ManagementCaller before = CALLING.get();
        CALLING.set(this);
        return before == null ? CALLING::remove : () -> CALLING.set(before);
    }

    public boolean isReadOnly() {
        return !user.equals(AdminAccount.USER);
    }
}
