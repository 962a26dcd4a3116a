package io.trunkline.mux.internal.connectivity;

import io.trunkline.mux.internal.connectivity.ProbeCodec.Packet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.UUID;

/** Real monitors on a simulated network, under a model of what GMS and MERGE3 do with the default timeouts. */
final class SimulatedGroup {
    static final long TIMEOUT_MILLIS = 10_000;
    private static final long MERGE_CHECK_MILLIS = 6_400;

    private record Step(long atMillis, long order, Runnable action) {}

    final List<Peer> peers;
    int viewsInstalled;
    private final Random random;
    private final Set<List<Peer>> cuts = new HashSet<>();
    private final Queue<Step> steps =
            new PriorityQueue<>(Comparator.comparingLong(Step::atMillis).thenComparingLong(Step::order));
    private long nowMillis;
    private long order;

    SimulatedGroup(int size, Random random) {
        this.random = random;
        List<Address> addresses = IntStream.range(0, size)
                .<Address>mapToObj(unused -> new UUID(random.nextLong(), random.nextLong()))
                .toList();
        var first = new View(addresses.get(0), 1, addresses);
        peers = addresses.stream().map(address -> new Peer(address, first)).toList();
        for (Peer peer : peers) {
            repeat(peer, ConnectivityMonitor.roundMillis(TIMEOUT_MILLIS), () -> peer.monitor.tick(TIMEOUT_MILLIS));
            repeat(peer, MERGE_CHECK_MILLIS, peer::lookForOtherViews);
        }
    }

    void cut(int from, int to) {
        cuts.add(List.of(peers.get(from), peers.get(to)));
    }

    void heal() {
        cuts.clear();
    }

    boolean canTalk(Peer one, Peer other) {
        return !cuts.contains(List.of(one, other)) && !cuts.contains(List.of(other, one));
    }

    /** What arrives meanwhile waits in the member's sockets. */
    void freeze(int index, long millis) {
        peers.get(index).frozenUntilMillis = nowMillis + millis;
    }

    void run(long millis) {
        long endMillis = nowMillis + millis;
        while (steps.element().atMillis() <= endMillis) {
            Step step = steps.remove();
            nowMillis = step.atMillis();
            step.action().run();
        }
        nowMillis = endMillis;
    }

    Peer peer(Address address) {
        return peers.stream()
                .filter(it -> it.address.equals(address))
                .findFirst()
                .orElseThrow();
    }

    private void repeat(Peer peer, long intervalMillis, Runnable task) {
        at(peer, random.nextLong(intervalMillis), new Runnable() {
            @Override
            public void run() {
                task.run();
                at(peer, intervalMillis, this);
            }
        });
    }

    private void at(Peer peer, long delayMillis, Runnable action) {
        steps.add(new Step(nowMillis + delayMillis, order++, () -> {
            if (nowMillis < peer.frozenUntilMillis) {
                at(peer, peer.frozenUntilMillis - nowMillis, action);
            } else {
                action.run();
            }
        }));
    }

    private void transmit(Peer from, Peer to, Runnable arrival) {
        if (!cuts.contains(List.of(from, to))) {
            at(to, 1 + random.nextInt(50), arrival);
        }
    }

    final class Peer implements ConnectivityMonitor.Actions {
        final Address address;
        final ConnectivityMonitor monitor;
        View view;
        int exclusionsHeard;
        private long frozenUntilMillis;

        Peer(Address address, View first) {
            this.address = address;
            view = first;
            monitor = new ConnectivityMonitor(address, first, TIMEOUT_MILLIS, this);
        }

        @Override
        public void send(Address member, ProbeMessage message) {
            ByteArray bytes = ProbeCodec.encode(new Packet(message, List.of()));
            Peer target = peer(member);
            transmit(this, target, () -> target.monitor.receive(address, decode(bytes)));
        }

        private static ProbeMessage decode(ByteArray bytes) {
            try {
                return ProbeCodec.decode(bytes.getArray(), bytes.getOffset(), bytes.getLength())
                        .message();
            } catch (IOException | ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public void exclude(ViewId current, List<Address> members) {
            at(this, 1, () -> {
                List<Address> staying = new ArrayList<>(view.getMembers());
                staying.removeAll(members);
                if (current.equals(view.getViewId()) && staying.get(0).equals(address)) {
                    cast(new View(address, current.getId() + 1, staying));
                }
            });
        }

        @Override
        public void excludedBy(ViewId current, List<Address> members) {
            exclusionsHeard++;
        }

        private void cast(View next) {
            for (Address member : view) {
                Peer target = peer(member);
                if (!member.equals(address)) {
                    transmit(this, target, () -> {
                        if (target.view.containsMember(address)) {
                            target.install(next);
                        }
                    });
                }
            }
            install(next);
        }

        private void install(View next) {
            if (next.containsMember(address) && next.getViewId().compareToIDs(view.getViewId()) > 0) {
                view = next;
                viewsInstalled++;
                monitor.viewChanged(next);
            }
        }

        private void lookForOtherViews() {
            Map<Address, View> views = new HashMap<>();
            for (Peer other : peers) {
                if (canTalk(this, other) && nowMillis >= other.frozenUntilMillis) {
                    views.put(other.address, other.view);
                }
            }
            if (!View.sameViews(views.values())) {
                monitor.mergeProposed(views);
            }
        }

        /** Like GMS, it asks only whether the masters can talk, and only the lowest of them leads. */
        @Override
        public void merge(Map<Address, View> views) {
            List<Peer> masters = views.keySet().stream()
                    .filter(member -> member.equals(views.get(member).getCoord()))
                    .sorted()
                    .map(SimulatedGroup.this::peer)
                    .filter(master -> canTalk(this, master))
                    .toList();
            if (masters.size() > 1 && masters.get(0).equals(this)) {
                long id = masters.stream()
                        .mapToLong(it -> it.view.getViewId().getId())
                        .max()
                        .orElseThrow();
                List<Address> members = masters.stream()
                        .flatMap(it -> it.view.getMembers().stream())
                        .distinct()
                        .toList();
                var merged = new View(address, id + 1, members);
                masters.forEach(master -> transmit(this, master, () -> master.cast(merged)));
            }
        }
    }
}
