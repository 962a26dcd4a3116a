package io.trunkline.mux.internal.jmx;

import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.ServiceChannel;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jgroups.JChannel;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** A factory's stacks, each with its MBeans while the factory itself is registered. */
public final class ManagedStacks {

    private final Map<String, Multiplexer> stacks = new LinkedHashMap<>();
    private final Map<String, StackMBeans> mbeans = new HashMap<>();
    private @Nullable MBeanServer server;
    private volatile String ownDomain = MuxSettings.DEFAULT_DOMAIN;
    private volatile String chosenDomain = "";
    private boolean exposeChannels;
    private boolean exposeProtocols;

    public synchronized Multiplexer computeIfAbsent(String name, Function<String, Multiplexer> create) {
        Multiplexer stack = stacks.computeIfAbsent(name, create);
        register(stack);
        return stack;
    }

    public synchronized Optional<Multiplexer> find(String name) {
        return Optional.ofNullable(stacks.get(name));
    }

    public synchronized List<Multiplexer> all() {
        return List.copyOf(stacks.values());
    }

    public synchronized void removeIf(Predicate<Multiplexer> unwanted) {
        for (Multiplexer stack : all()) {
            if (unwanted.test(stack)) {
                stacks.remove(stack.name());
                Optional.ofNullable(mbeans.remove(stack.name())).ifPresent(StackMBeans::close);
            }
        }
    }

    /** Any factory but the usual one derives a domain from its name, so that two never collide. */
    public synchronized void registered(MBeanServer newServer, ObjectName factory) {
        server = newServer;
        boolean usual = factory.getCanonicalName().equals(MuxSettings.DEFAULT_DOMAIN + ":name=Multiplexer");
        String keys = String.join(".", new TreeMap<>(factory.getKeyPropertyList()).values());
        ownDomain = usual
                ? MuxSettings.DEFAULT_DOMAIN
                : factory.getDomain() + "." + keys.replaceAll("[^\\p{L}\\p{N}._-]", "_");
        registerAfresh();
    }

    public synchronized void unregistered() {
        server = null;
        registerAfresh();
    }

    public String ownDomain() {
        return ownDomain;
    }

    public String domain() {
        return chosenDomain.isEmpty() ? ownDomain : chosenDomain;
    }

    public synchronized void setDomain(String domain) {
        if (domain.chars().anyMatch(c -> ":*?\n".indexOf(c) >= 0)) {
            throw new IllegalArgumentException(
                    "Domain is '" + domain + "', and must have no colon, asterisk, question mark or line break");
        }
        chosenDomain = domain;
        registerAfresh();
    }

    public synchronized boolean exposesChannels() {
        return exposeChannels;
    }

    public synchronized boolean exposesProtocols() {
        return exposeProtocols;
    }

    public synchronized void expose(boolean channels, boolean protocols) {
        exposeChannels = channels;
        exposeProtocols = protocols;
        mbeans.values().forEach(it -> it.expose(channels, protocols));
    }

    private void registerAfresh() {
        mbeans.values().forEach(StackMBeans::close);
        mbeans.clear();
        stacks.values().forEach(this::register);
    }

    private void register(Multiplexer stack) {
        if (server != null && !mbeans.containsKey(stack.name())) {
            mbeans.put(stack.name(), new StackMBeans(stack, server, domain(), exposeChannels, exposeProtocols));
        }
    }

    public String dump() {
        var text = new StringBuilder();
        for (Multiplexer stack : all()) {
            String members = stack.channel()
                    .map(JChannel::getView)
                    .map(view -> view.getMembers().toString())
                    .orElse("not connected");
            text.append(stack.name() + ": " + members + "\n");
            for (ServiceChannel service : stack.services()) {
                View view = service.getView();
                String hosts = view == null
                        ? "not connected"
                        : view.getMembers() + (service.isReady() ? "" : ", waiting for state");
                text.append("  " + service.getServiceId() + ": " + hosts + "\n");
            }
        }
        return text.toString();
    }
}
