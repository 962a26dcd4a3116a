package io.trunkline.coordination.internal.jmx;

import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.link.OperatorCall;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorRequest;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the leader for each attribute, so that none shows an old value. */
public record ManagedCoordination(
        LeaderLink leaseLink, LeaderLink logLink, LongSupplier leasesLost, LongSupplier unknownMessages)
        implements CoordinationMXBean {
    @Override
    public String getLeader() {
        return logLink.leader().isEmpty() ? "" : leaseLink.leader();
    }

    @Override
    public String getProblem() {
        return logLink.leader().isEmpty() ? logLink.problem() : leaseLink.problem();
    }

    @Override
    public List<LeaseInfo> getLeases() {
        return OperatorCall.ask(leaseLink, OperatorRequest.newBuilder().setListLeases(Nothing.getDefaultInstance()))
                .getLeasesList()
                .stream()
                .map(it -> new LeaseInfo(
                        CoordinationNames.word(it.getKind()),
                        it.getName(),
                        it.getOwner(),
                        it.getToken(),
                        it.getWaitersList()))
                .toList();
    }

    @Override
    public List<LogInfo> getLogs() {
        return OperatorCall.ask(logLink, OperatorRequest.newBuilder().setListLogs(Nothing.getDefaultInstance()))
                .getLogsList()
                .stream()
                .map(it -> new LogInfo(
                        CoordinationNames.word(it.getKey().getKind()),
                        it.getKey().getStack(),
                        it.getKey().getName(),
                        it.getHostsList(),
                        it.getLastIndex(),
                        it.getLogBytes(),
                        it.getSnapshotBytes()))
                .toList();
    }

    @Override
    public long getLeasesLost() {
        return leasesLost.getAsLong();
    }

    @Override
    public long getUnknownMessages() {
        return unknownMessages.getAsLong();
    }

    @Override
    public String moveSingleton(String name, String node) {
        return new ManagedSingleton(leaseLink, CoordinationNames.checked("singleton", name)).moveTo(node);
    }

    @Override
    public void forget(String kind, @Nullable String stack, String name) {
        LogKind known = Stream.of(LogKind.SERVICE, LogKind.COUNTER, LogKind.MAP)
                .filter(it -> CoordinationNames.word(it).equalsIgnoreCase(kind))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the kind is '" + kind + "', and must be service, counter or map"));
        OperatorCall.ask(
                logLink,
                OperatorRequest.newBuilder()
                        .setForget(LogKey.newBuilder()
                                .setKind(known)
                                .setStack(Objects.requireNonNullElse(stack, ""))
                                .setName(CoordinationNames.checked(kind, name))));
    }
}
