package io.trunkline.mux.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;

/** One seeded run: traffic and faults, then calm, then the checks that need calm. */
final class Scenario {
    /** What can go wrong in a run. Each kind includes those before it. */
    enum Faults {
        /** Joins, crashes, pauses, redeployments and restarts. No member is ever partitioned, excluded or evicted. */
        IN_ONE_GROUP,
        SPLITS,
        /** Spools hold so little that they fill, so two states may meet that cannot be joined. */
        FULL_SPOOLS
    }

    private static final int MOST_MEMBERS = 5;
    private static final int MOST_NODES = 6;
    private static final int STORM_MILLIS = 8_000;
    private static final int CALM_MILLIS = 20_000;

    final SimulatedCluster cluster;
    private final Timeline time;
    private final boolean splits;
    private final Faults faults;
    private boolean storm = true;

    Scenario(long seed, Faults faults) {
        this.faults = faults;
        splits = faults != Faults.IN_ONE_GROUP;
        time = new Timeline(seed);
        var limits = new MuxLimits(
                time.chance(0.5) ? 2_000 : 100_000,
                splits && time.chance(0.5) ? 8_000 : 1 << 30,
                faults == Faults.FULL_SPOOLS ? 10_000 : 1 << 30,
                1 << 30,
                2_000);
        cluster = new SimulatedCluster(time, limits, time.pick(List.of(10, 60, 200)));
        cluster.loss = time.chance(0.5) ? 0 : 0.02;
    }

    void run() {
        cluster.join(null);
        for (int i = 0; i < 2; i++) {
            cluster.join(cluster.alive().get(0));
        }
        traffic();
        time.after(200, this::faults);
        time.run(STORM_MILLIS);

        storm = false;
        cluster.loss = 0;
        time.run(5_000);
        while (connections().stream().anyMatch(it -> it.closing) && time.now() < STORM_MILLIS + 2 * CALM_MILLIS) {
            time.run(1_000);
        }
        time.run(1_000);
        startEverything();
        while (cluster.mergeTwo()) {
            time.run(time.random.nextInt(500));
        }
        time.run(CALM_MILLIS);
        for (SimulatedService host : connections()) {
            assertThat(host.maySend()).as("%s can send", host).isTrue();
            host.multicast();
        }
        long viewsInCalm = cluster.ledger.views.count();
        time.run(2_000);
        assertThat(cluster.ledger.views.count()).as("views without a cause").isEqualTo(viewsInCalm);
        SimulatedCluster.SERVICES.forEach(this::checkService);
        cluster.alive().forEach(member -> assertThat(member.core.retainedBytes())
                .as("retained by %s", member)
                .isZero());
    }

    private List<SimulatedService> connections() {
        List<SimulatedService> all = new ArrayList<>();
        cluster.alive().forEach(member -> all.addAll(member.services.values()));
        return all;
    }

    /** Every node runs every service in the end, so that each saved state comes back. */
    private void startEverything() {
        cluster.nodes.stream().filter(SimulatedNode::isDown).forEach(this::restart);
        time.run(1_000);
        for (SimulatedMember member : cluster.alive()) {
            SimulatedCluster.SERVICES.stream()
                    .filter(id -> !member.services.containsKey(id))
                    .forEach(member::open);
        }
    }

    private void restart(SimulatedNode node) {
        List<SimulatedMember> alive = cluster.alive();
        cluster.start(node, alive.isEmpty() || (splits && time.chance(0.2)) ? null : time.pick(alive));
    }

    private void traffic() {
        for (SimulatedService sender : connections()) {
            while (sender.member.isRunning() && sender.maySend() && time.chance(0.25)) {
                if (time.chance(0.8)) {
                    sender.multicast();
                } else if (time.chance(0.3)) {
                    sender.multicastOutOfBand();
                } else if (!sender.hosts.isEmpty()) {
                    sender.unicast(time.pick(sender.hosts));
                }
            }
        }
        time.after(time.random.nextInt(40), () -> {
            if (storm) {
                traffic();
            }
        });
    }

    private void faults() {
        List<SimulatedMember> running = cluster.alive().stream()
                .filter(it -> it.isRunning() && !it.stopping)
                .toList();
        if (!storm) {
            return;
        }
        List<SimulatedNode> down =
                cluster.nodes.stream().filter(SimulatedNode::isDown).toList();
        if (!down.isEmpty() && cluster.alive().size() < MOST_MEMBERS && time.chance(running.size() < 2 ? 0.8 : 0.15)) {
            restart(time.pick(down));
        } else if (!running.isEmpty()) {
            fault(time.pick(running), running);
        }
        // Faults come in clusters, so that one often meets the recovery from another.
        time.after(time.random.nextInt(time.chance(0.5) ? 30 : 800), this::faults);
    }

    private void fault(SimulatedMember member, List<SimulatedMember> running) {
        String id = time.pick(SimulatedCluster.SERVICES);
        SimulatedService service = member.services.get(id);
        switch (time.random.nextInt(splits ? 18 : 12)) {
            case 0, 1 -> {
                if (cluster.alive().size() < MOST_MEMBERS && cluster.nodes.size() < MOST_NODES) {
                    cluster.join(member);
                }
            }
            case 2 ->
                SimulatedCluster.SERVICES.stream()
                        .filter(it -> !member.services.containsKey(it))
                        .forEach(member::open);
            case 3 -> member.stop();
            case 4 -> {
                if (running.size() > 2) {
                    cluster.crash(member, time.random.nextInt(time.chance(0.5) ? 20 : 1_500));
                }
            }
            case 5, 6 -> {
                if (service == null) {
                    member.open(id);
                } else if (!service.closing) {
                    service.close();
                }
            }
            case 7 -> member.freeze(time.random.nextInt(1_500));
            case 8 -> {
                if (service != null && service.stateful && service.connected) {
                    service.request(it -> it.demandState(null, 0));
                }
            }
            case 9 -> {
                member.core.startQuiesce(unused -> {});
                time.after(time.random.nextInt(800), () -> member.run(member.core::stopQuiesce));
            }
            case 10 -> running.forEach(it -> time.after(time.delay(300), () -> redeploy(it, id)));
            case 11 -> {
                if (time.chance(0.3)) {
                    running.forEach(SimulatedMember::stop);
                }
            }
            case 12, 13 -> cluster.partition(member);
            case 14 -> loseOneWay(member, time.pick(running));
            case 15 -> {
                member.freeze(time.random.nextInt(3_000));
                SimulatedMember by = time.pick(running);
                if (by != member) {
                    cluster.exclude(by, member);
                }
            }
            default -> cluster.mergeTwo();
        }
    }

    /** Closes the service, and opens it again as soon as it has left. */
    private void redeploy(SimulatedMember member, String id) {
        member.run(() -> {
            SimulatedService service = member.services.get(id);
            if (service == null && !member.stopping) {
                member.open(id);
            } else if (service != null) {
                if (!service.closing) {
                    service.close();
                }
                time.after(1 + time.random.nextInt(100), () -> redeploy(member, id));
            }
        });
    }

    /** The loss ends by itself, or with the exclusion of either of the two. */
    private void loseOneWay(SimulatedMember from, SimulatedMember to) {
        if (from != to && from.unheardBy.add(to)) {
            time.trace(() -> to + " does not hear " + from);
            time.after(time.random.nextInt(2_000), () -> {
                if (time.chance(0.7)) {
                    boolean senderGoes = time.chance(0.5);
                    cluster.exclude(senderGoes ? to : from, senderGoes ? from : to);
                }
                time.after(time.random.nextInt(1_000), () -> from.unheardBy.remove(to));
            });
        }
    }

    private void checkService(String id) {
        List<SimulatedService> hosts =
                connections().stream().filter(it -> it.id.equals(id)).toList();
        List<Address> expectedView = cluster.alive().get(0).view.getMembers().stream()
                .filter(member -> cluster.member(member).services.containsKey(id))
                .toList();
        for (SimulatedService host : hosts) {
            assertThat(host.ready && !host.suspended).as("%s is ready", host).isTrue();
            assertThat(host.missing).as("the hosts that %s misses", host).isEmpty();
            assertThat(host.hosts).as("the view of %s", host).isEqualTo(expectedView);
            assertThat(host.viewId).as("the view id of %s", host).isEqualTo(hosts.get(0).viewId);
            cluster.ledger.views.checkAddresses(host, hosts);
            if (host.stateful) {
                assertThat(host.witness.state())
                        .as("the states of %s and %s", host, hosts.get(0))
                        .isEqualTo(hosts.get(0).witness.state());
            }
            hosts.forEach(sender -> checkArrivals(sender, host));
        }
        if (hosts.get(0).stateful) {
            checkUpdates(id, hosts.get(0));
        }
        if (!splits) {
            checkTails(hosts);
        }
    }

    /** The witnesses have refused every repeat. */
    private void checkUpdates(String id, SimulatedService host) {
        var lost = new Updates();
        cluster.ledger.connections.stream().filter(it -> it.id.equals(id)).forEach(it -> lost.addAll(it.sent));
        lost.removeAll(host.witness.state()).removeAll(cluster.ledger.crashedWith);
        if (faults == Faults.FULL_SPOOLS) {
            lost.removeAll(cluster.ledger.setAside);
        }
        assertThat(lost.bySender()).as("the updates of %s that were lost", id).isEmpty();
    }

    private void checkArrivals(SimulatedService sender, SimulatedService host) {
        assertThat(host.witness.last(sender.number))
                .as("the last multicast from %s at %s", sender, host)
                .isEqualTo(sender.multicastsSent);
        if (!host.mayHaveMissed(sender)) {
            assertThat(host.witness.lastUnicast(sender.number))
                    .as("the last unicast from %s at %s", sender, host)
                    .isEqualTo(sender.unicastsSent.getOrDefault(host.number, 0));
        }
    }

    /**
     * Survivors that heard from a sender stopped at the same message, and got none after the view without it. One that
     * cannot get what a later joiner has must have said so.
     */
    private void checkTails(List<SimulatedService> hosts) {
        Map<Integer, Integer> agreed = new HashMap<>();
        for (SimulatedService host : hosts) {
            if (!host.stateful && host.alarms.isEmpty()) {
                host.lastBeforeLeaving.forEach((sender, last) -> assertThat(last)
                        .as("the tail of connection %d at %s", sender, host)
                        .isEqualTo(host.witness.last(sender))
                        .isEqualTo(agreed.computeIfAbsent(sender, unused -> last)));
            }
        }
    }
}
