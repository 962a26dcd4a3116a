package io.trunkline.coordination.internal.scope;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.coordination.ClusterCounterMXBean;
import io.trunkline.coordination.ClusterMapMXBean;
import io.trunkline.coordination.LeaseMXBean;
import io.trunkline.coordination.SingletonMXBean;
import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.jmx.ManagedLease;
import io.trunkline.coordination.internal.jmx.ManagedSingleton;
import io.trunkline.coordination.internal.lease.LeaseSession;
import io.trunkline.coordination.internal.lease.LockHolds;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.objects.ReplicatedCounter;
import io.trunkline.coordination.internal.objects.ReplicatedMap;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;

/** What the applications of one node share. */
public final class NodeObjects {
    final HostEnvironment environment;
    final LockHolds holds;
    final LeaseSession singletonLeases;
    final SharedObjects<LeaseMXBean> locks;
    final SharedObjects<ManagedSingleton> singletons;
    final SharedObjects<ReplicatedCounter> counters;
    final SharedObjects<ReplicatedMap> maps;

    public NodeObjects(
            HostEnvironment environment,
            LeaderLink link,
            LeaseSession lockLeases,
            LeaseSession singletonLeases,
            OwnMBeans mbeans) {
        this.environment = environment;
        this.singletonLeases = singletonLeases;
        holds = new LockHolds(lockLeases);

        locks = new SharedObjects<>(
                "Lock",
                mbeans,
                name -> new ManagedLease(link, LeaseKind.LOCK, name),
                it -> new DescribedMBean(it, LeaseMXBean.class),
                unused -> {});
        singletons = new SharedObjects<>(
                "Singleton",
                mbeans,
                name -> new ManagedSingleton(link, name),
                it -> new DescribedMBean(it, SingletonMXBean.class),
                unused -> {});
        counters = new SharedObjects<>(
                "Counter",
                mbeans,
                name -> new ReplicatedCounter(name, environment),
                it -> new DescribedMBean(it, ClusterCounterMXBean.class),
                ReplicatedCounter::close);
        maps = new SharedObjects<>(
                "Map",
                mbeans,
                name -> new ReplicatedMap(name, environment),
                it -> new DescribedMBean(it, ClusterMapMXBean.class),
                ReplicatedMap::close);
    }
}
