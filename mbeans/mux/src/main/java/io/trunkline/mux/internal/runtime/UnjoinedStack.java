package io.trunkline.mux.internal.runtime;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jgroups.protocols.TP;
import org.jgroups.stack.Protocol;
import org.jgroups.stack.ProtocolStack;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the shared stack while the member is not in the group. Whoever asks it for a protocol, as CounterService
 * does, makes the member join and gets the real one. Dispatchers ask only for the top and the transport, and can do without.
 */
@SuppressWarnings("TypeParameterUnusedInFormals")
final class UnjoinedStack extends ProtocolStack {
    private final StackFacade service;
    private final @Nullable ProtocolStack last;

    UnjoinedStack(StackFacade service, @Nullable ProtocolStack last) {
        this.service = service;
        this.last = last;
    }

    @Override
    public @Nullable TP getTransport() {
        return last == null ? null : last.getTransport();
    }

    @Override
    public List<Protocol> getProtocols() {
        return service.joinedStack().getProtocols();
    }

    @Override
    public <T extends Protocol> T findProtocol(String name) {
        return service.joinedStack().findProtocol(name);
    }

    @Override
    public <T extends Protocol> T findProtocol(Class<? extends Protocol> type) {
        return service.joinedStack().findProtocol(type);
    }

    @Override
    public <T extends Protocol> T findProtocol(Class<? extends Protocol> type, Predicate<Protocol> filter) {
        return service.joinedStack().findProtocol(type, filter);
    }

    @Override
    public <T extends Protocol> List<T> findProtocols(String pattern) {
        return service.joinedStack().findProtocols(pattern);
    }

    @Override
    public Map<String, Map<String, Object>> dumpStats() {
        return service.joinedStack().dumpStats();
    }

    @Override
    public ProtocolStack addProtocol(Protocol protocol) {
        throw unchangeable();
    }

    @Override
    public void insertProtocolInStack(Protocol protocol, Protocol neighbor, Position position) {
        throw unchangeable();
    }

    @Override
    public void insertProtocolAtTop(Protocol protocol) {
        throw unchangeable();
    }

    @Override
    public <T extends Protocol> T removeProtocol(T protocol) {
        throw unchangeable();
    }

    @Override
    public void replaceProtocol(Protocol existing, Protocol replacement) {
        throw unchangeable();
    }

    private UnsupportedOperationException unchangeable() {
        return new UnsupportedOperationException(
                service.label() + " shares its protocols with other services; change them in the stack file");
    }
}
