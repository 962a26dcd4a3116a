package io.trunkline.management.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Authenticator;
import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.audit.ManagementCaller;

/** HTTP Basic authentication through the gate. */
public final class BasicLogin extends Authenticator {
    private final ManagementAccess gate;

    public BasicLogin(ManagementAccess gate) {
        this.gate = gate;
    }

    /** The JDK's check is not told who is asking, so each request gets one that knows. */
    @Override
    public Result authenticate(HttpExchange exchange) {
        return new BasicAuthenticator("Trunkline", UTF_8) {
            @Override
            public boolean checkCredentials(String user, String offered) {
                return gate.admits(user, offered, ManagementCaller.hostOf(exchange), "http");
            }
        }.authenticate(exchange);
    }
}
