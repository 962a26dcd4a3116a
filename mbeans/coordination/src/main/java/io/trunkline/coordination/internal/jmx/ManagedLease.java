package io.trunkline.coordination.internal.jmx;

import io.trunkline.coordination.LeaseMXBean;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.link.OperatorCall;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseSummary;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorRequest;

/** The owner and the waiters of a lock or a singleton. */
public class ManagedLease implements LeaseMXBean {
    private final LeaderLink link;
    private final OperatorRequest.LeaseName lease;

    public ManagedLease(LeaderLink link, LeaseKind kind, String name) {
        this.link = link;
        lease = OperatorRequest.LeaseName.newBuilder()
                .setKind(kind)
                .setName(name)
                .build();
    }

    LeaseSummary summary() {
        return OperatorCall.ask(link, OperatorRequest.newBuilder().setShowLease(lease))
                .getLeases(0);
    }

    @Override
    public String getOwner() {
        return summary().getOwner();
    }

    @Override
    public long getToken() {
        return summary().getToken();
    }

    @Override
    public String[] getWaiters() {
        return summary().getWaitersList().toArray(String[]::new);
    }
}
