package io.trunkline.mux.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.internal.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;

/** One seeded run: traffic and faults, then calm, then the checks that need calm. */
final class Scenario {
    private static final int MOST_MEMBERS = 5;
    private static final int STORM_MILLIS = 8_000;
    private static final int CALM_MILLIS = 20_000;

    final SimulatedCluster cluster;
    private final Timeline time;
    private final boolean splits;
    private final Set<String> everReady = new HashSet<>();
    private boolean storm = true;

    /** Without {@code splits} no member is ever partitioned, excluded or evicted, so no gap has an excuse. */
    Scenario(long seed, boolean splits) {
        this.splits = splits;
        time = new Timeline(seed);
        var limits =
                new Limits(time.chance(0.5) ? 2_000 : 100_000, splits && time.chance(0.5) ? 8_000 : 1 << 30, 2_000);
        cluster = new SimulatedCluster(time, limits, time.pick(List.of(10, 60, 200)));
        cluster.loss = time.chance(0.5) ? 0 : 0.02;
        time.afterEachStep(this::noteOrphans);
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
        while (cluster.mergeTwo()) {
            time.run(time.random.nextInt(500));
        }
        time.run(CALM_MILLIS);
        for (SimulatedService host : connections()) {
            assertThat(host.maySend()).as("%s can send", host).isTrue();
            host.multicast();
        }
        time.run(2_000);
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

    private void noteOrphans() {
        Set<String> ready = new HashSet<>();
        for (SimulatedService host : cluster.ledger.connections) {
            if (host.ready && host.isAlive()) {
                ready.add(host.id);
            }
        }
        everReady.addAll(ready);
        everReady.stream().filter(id -> !ready.contains(id)).forEach(cluster.ledger.orphaned::add);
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
        List<SimulatedMember> running =
                cluster.alive().stream().filter(SimulatedMember::isRunning).toList();
        if (!storm) {
            return;
        }
        if (!running.isEmpty()) {
            fault(time.pick(running), running);
        }
        // Faults come in clusters, so that one often meets the recovery from another.
        time.after(time.random.nextInt(time.chance(0.5) ? 30 : 800), this::faults);
    }

    private void fault(SimulatedMember member, List<SimulatedMember> running) {
        String id = time.pick(SimulatedCluster.SERVICES);
        SimulatedService service = member.services.get(id);
        switch (time.random.nextInt(splits ? 14 : 10)) {
            case 0, 1, 2 -> {
                if (cluster.alive().size() < MOST_MEMBERS) {
                    cluster.join(member);
                }
            }
            case 3, 4 -> {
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
            case 10 -> cluster.partition(member);
            case 11 -> {
                member.freeze(time.random.nextInt(3_000));
                SimulatedMember by = time.pick(running);
                if (by != member) {
                    cluster.exclude(by, member);
                }
            }
            default -> cluster.mergeTwo();
        }
    }

    private void checkService(String id) {
        List<SimulatedService> hosts =
                connections().stream().filter(it -> it.id.equals(id)).toList();
        List<Address> expectedView = cluster.alive().get(0).view.getMembers().stream()
                .filter(member -> cluster.member(member).services.containsKey(id))
                .toList();
        for (SimulatedService host : hosts) {
            assertThat(host.ready).as("%s is ready", host).isTrue();
            assertThat(host.hosts).as("the view of %s", host).isEqualTo(expectedView);
            if (host.stateful) {
                assertThat(host.witness.state())
                        .as("the states of %s and %s", host, hosts.get(0))
                        .isEqualTo(hosts.get(0).witness.state());
            }
            hosts.forEach(sender -> checkArrivals(sender, host));
        }
        if (!splits) {
            checkTails(hosts);
        }
    }

    private void checkArrivals(SimulatedService sender, SimulatedService host) {
        assertThat(host.witness.last(sender.number))
                .as("the last multicast from %s at %s", sender, host)
                .isEqualTo(sender.multicastsSent);
        if (!splits) {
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
