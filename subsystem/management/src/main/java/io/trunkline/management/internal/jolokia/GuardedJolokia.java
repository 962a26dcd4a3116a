package io.trunkline.management.internal.jolokia;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.audit.ManagementCaller;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerConnection;
import org.jolokia.server.core.request.BadRequestException;
import org.jolokia.server.core.request.EmptyResponseException;
import org.jolokia.server.core.request.JolokiaNotificationRequest;
import org.jolokia.server.core.request.JolokiaRequest;
import org.jolokia.server.core.request.JolokiaWriteRequest;
import org.jolokia.server.core.request.NotChangedException;
import org.jolokia.server.core.request.notification.ClientCommand;
import org.jolokia.server.core.request.notification.NotificationCommand;
import org.jolokia.server.core.request.notification.NotificationCommandType;
import org.jolokia.server.core.service.api.JolokiaContext;
import org.jolokia.server.core.util.jmx.DefaultMBeanServerAccess;
import org.jolokia.server.core.util.jmx.MBeanServerAccess;
import org.jolokia.service.jmx.LocalRequestHandler;

/** Jolokia's handler of JMX requests, which sees the guarded server in place of all those that it would find. */
final class GuardedJolokia extends LocalRequestHandler {
    private static final int ORDER = 1000;

    /** Jolokia keeps a notification client and its listeners until they are removed. */
    private static final int MOST_CLIENTS = 100;

    private static final int MOST_LISTENERS = 100;

    private final MBeanServer guarded;
    private final Map<String, Integer> listenersByClient = new HashMap<>();

    GuardedJolokia(ManagementAccess gate) {
        super(ORDER);
        guarded = gate.serverFor(
                () -> ManagementCaller.calling().orElseThrow(() -> new SecurityException("this request has no user")));
    }

    @Override
    public <R extends JolokiaRequest> Object handleRequest(R request, Object previous)
            throws IOException, JMException, NotChangedException, BadRequestException, EmptyResponseException {
        // With a path, Jolokia changes the live value in place before it sets the attribute, which the guard sees.
        if (request instanceof JolokiaWriteRequest
                && request.getPathParts() != null
                && !request.getPathParts().isEmpty()
                && ManagementCaller.callerIsReadOnly()) {
            throw new SecurityException("this user may only read; log in as admin");
        }
        if (!(request instanceof JolokiaNotificationRequest notifying)) {
            return super.handleRequest(request, previous);
        }
        NotificationCommand command = notifying.getCommand();
        String client = command instanceof ClientCommand known ? known.getClient() : "";
        NotificationCommandType type = command.getType();
        synchronized (listenersByClient) {
            if (type == NotificationCommandType.REGISTER && listenersByClient.size() >= MOST_CLIENTS) {
                throw new SecurityException(MOST_CLIENTS + " notification clients are registered; unregister some");
            }
            if (type == NotificationCommandType.ADD && listenersByClient.getOrDefault(client, 0) >= MOST_LISTENERS) {
                throw new SecurityException("this client has added " + MOST_LISTENERS + " listeners; register anew");
            }
            Object result = super.handleRequest(request, previous);
            if (type == NotificationCommandType.REGISTER && result instanceof Map<?, ?> answer) {
                listenersByClient.put(String.valueOf(answer.get("id")), 0);
            } else if (type == NotificationCommandType.ADD) {
                listenersByClient.merge(client, 1, Integer::sum);
            } else if (type == NotificationCommandType.UNREGISTER) {
                listenersByClient.remove(client);
            }
            return result;
        }
    }

    @Override
    public void init(JolokiaContext context) {
        MBeanServerAccess access = new DefaultMBeanServerAccess() {
            @Override
            public Set<MBeanServerConnection> getMBeanServers() {
                return Set.of(guarded);
            }
        };
        InvocationHandler otherwiseTheSame =
                (proxy, method, arguments) -> method.getName().equals("getMBeanServerAccess")
                        ? access
                        : Reflection.invoke(method, context, arguments);
        super.init((JolokiaContext) Proxy.newProxyInstance(
                JolokiaContext.class.getClassLoader(), new Class<?>[] {JolokiaContext.class}, otherwiseTheSame));
    }
}
