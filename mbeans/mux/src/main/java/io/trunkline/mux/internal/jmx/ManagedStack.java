package io.trunkline.mux.internal.jmx;

import io.trunkline.mux.StackMXBean;
import io.trunkline.mux.internal.connectivity.ConnectivityCheck;
import io.trunkline.mux.internal.protocol.MuxCore;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.runtime.Multiplexer;
import java.util.Arrays;
import java.util.List;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** A stack's MBean. */
record ManagedStack(Multiplexer stack) implements StackMXBean {
    static String[] names(@Nullable View view) {
        return names(view == null ? List.of() : view.getMembers());
    }

    private static String[] names(List<Address> members) {
        return members.stream().map(Address::toString).toArray(String[]::new);
    }

    @Override
    public boolean isConnected() {
        return stack.channel().isPresent();
    }

    @Override
    public String[] getClusterView() {
        return names(stack.channel().map(JChannel::getView).orElse(null));
    }

    @Override
    public String getMaster() {
        return Arrays.stream(getClusterView()).findFirst().orElse("");
    }

    @Override
    public String[] getUnreachableMembers() {
        return names(stack.channel()
                .flatMap(ConnectivityCheck::of)
                .map(ConnectivityCheck::unreachable)
                .orElse(List.of()));
    }

    @Override
    public String[] getSeparatedMembers() {
        return names(stack.channel()
                .flatMap(ConnectivityCheck::of)
                .map(ConnectivityCheck::separated)
                .orElse(List.of()));
    }

    @Override
    public String[] getSpectators() {
        return names(stack.<List<Address>>read(MuxCore::spectators, List.of()));
    }

    @Override
    public String[] getServices() {
        return stack.serviceIds().toArray(String[]::new);
    }

    @Override
    public String[] getAwaitedServices() {
        return stack.awaitedServices().toArray(String[]::new);
    }

    @Override
    public long getFlushRounds() {
        return stack.read(MuxCore::flushRounds, 0L);
    }

    @Override
    public List<MemberInfo> getMembers() {
        return stack.<List<HostDirectory.Member>>read(MuxCore::members, List.of()).stream()
                .map(it -> new MemberInfo(
                        it.address().toString(),
                        it.memberStatus().spectator(),
                        it.memberStatus().ready(),
                        it.services()))
                .toList();
    }

    @Override
    public List<MembershipInfo> getMembershipHistory() {
        return stack.history().events();
    }

    @Override
    public long getMerges() {
        return stack.history().count("merged");
    }

    @Override
    public long getExclusions() {
        return stack.history().count("failed") + stack.history().count("excluded");
    }

    @Override
    public long getReplays() {
        return stack.history().count("replayed");
    }

    @Override
    public long getSaves() {
        return stack.history().count("saved");
    }

    @Override
    public List<FlushInfo> getFlushHistory() {
        return stack.history().flushes();
    }

    @Override
    public long getRetainedBytes() {
        return stack.read(MuxCore::retainedBytes, 0L);
    }

    @Override
    public boolean startFlush(long timeoutMillis) throws InterruptedException {
        return stack.startFlush(timeoutMillis);
    }

    @Override
    public void stopFlush() {
        stack.stopFlush();
    }
}
