package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.cluster.SharedAccess;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.cluster.internal.wire.ModelMapping;
import io.trunkline.peering.spi.codec.LinkMapping;
import java.util.List;

/** Changes the cluster's users and lists from any node, by requests to the leader. */
record RemoteSharedAccess(AdminCalls calls) implements SharedAccess {
    private static AdminRequest.AccessEntries.Builder entries(List<AccessEntry> entries) {
        return AdminRequest.AccessEntries.newBuilder().addAllEntries(LinkMapping.each(entries, ModelMapping::toProto));
    }

    @Override
    public boolean change(long version, List<AccessEntry> changes) {
        return calls.change(AdminRequest.newBuilder()
                        .setChangeAccess(entries(changes).setVersion(version)))
                .getChanged();
    }

    @Override
    public void adopt(List<AccessEntry> offered) {
        calls.change(AdminRequest.newBuilder().setAdoptAccess(entries(offered)));
    }
}
