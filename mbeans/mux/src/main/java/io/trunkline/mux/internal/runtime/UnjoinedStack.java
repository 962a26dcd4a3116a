package io.trunkline.mux.internal.runtime;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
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
    private final String label;
    private final Supplier<ProtocolStack> joined;
    private final @Nullable ProtocolStack last;

    UnjoinedStack(String label, Supplier<ProtocolStack> joined, @Nullable ProtocolStack last) {
        this.label = label;
        this.joined = joined;
        this.last = last;
    }

    @Override
    public @Nullable TP getTransport() {
        return last == null ? null : last.getTransport();
    }

    @Override
    public List<Protocol> getProtocols() {
        return joined.get().getProtocols();
    }

    @Override
    public <T extends Protocol> T findProtocol(String name) {
        return joined.get().findProtocol(name);
    }

    @Override
    public <T extends Protocol> T findProtocol(Class<? extends Protocol> type) {
        return joined.get().findProtocol(type);
    }

    @Override
    public <T extends Protocol> T findProtocol(Class<? extends Protocol> type, Predicate<Protocol> filter) {
        return joined.get().findProtocol(type, filter);
    }

    @Override
    public <T extends Protocol> List<T> findProtocols(String pattern) {
        return joined.get().findProtocols(pattern);
    }

    @Override
    public Map<String, Map<String, Object>> dumpStats() {
        return joined.get().dumpStats();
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
                label + " shares its protocols with other services; change them in the stack file");
    }
}
