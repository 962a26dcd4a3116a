package io.trunkline.transport;

import io.trunkline.transport.internal.MulticastBeacon;
import io.trunkline.transport.internal.QuietLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.PhysicalAddress;
import org.jgroups.annotations.MBean;
import org.jgroups.annotations.ManagedAttribute;
import org.jgroups.annotations.Property;
import org.jgroups.conf.AttributeType;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.protocols.PingData;
import org.jgroups.protocols.TCPPING;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.Responses;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Finds the group through well-known addresses, the seeds in {@code initial_hosts}. Unlike {@link TCPPING} it has a
 * timeout of its own, keeps asking until that ends, asks only the listed seeds and known members, lets any member
 * point a joiner to the master, and logs each absent seed once.
 *
 * <p>A starting member asks five times a second. Of several that start together and hear each other, only one becomes
 * master. Later, members ask at MERGE3's interval. A host name that does not resolve is tried again each time. List
 * each seed by the address that it advertises, or it stays in {@code AbsentSeeds}.
 *
 * <p>With {@code mcast_addr}, {@code initial_hosts} is optional. Members then announce themselves on {@code mcast_port}
 * (default 7600) with {@code ip_ttl} (default 8). Up to 256 announced seeds are remembered, for 30 s each.
 *
 * <p>The other attributes are those of TCPPING, but {@code port_range} is 0 by default. Members with either protocol
 * can share a group.
 */
@MBean(description = "Finds the group through well-known addresses")
public class SeedDiscovery extends TCPPING {
    private static final long REPEAT_MILLIS = 200;

    @Property(
            name = "timeout",
            type = AttributeType.TIME,
            writable = false,
            description = "How long a starting member looks for a master before it becomes one")
    private long timeoutMillis = 2_000;

    @Property(
            name = "mcast_addr",
            writable = false,
            description = "An IP multicast group in which members announce themselves as further seeds")
    private @Nullable InetAddress multicastAddress;

    @Property(name = "mcast_port", writable = false, description = "The port of that group")
    private int multicastPort = 7_600;

    @Property(name = "ip_ttl", writable = false, description = "How many routers an announcement may cross")
    private int multicastTtl = 8;

    private volatile @Nullable Responses firstSearch;
    private @Nullable MulticastBeacon beacon;
    private Set<PhysicalAddress> announced = Set.of();
    private final Set<PhysicalAddress> heard = ConcurrentHashMap.newKeySet();
    private final Set<PhysicalAddress> absent = ConcurrentHashMap.newKeySet();
    private volatile Set<PhysicalAddress> seeds = Set.of();

    /** A discovery with default settings, for a stack built in code or from a file. */
    public SeedDiscovery() {
        // The messages are TCPPING's, so the two can serve in one group.
        id = ClassConfigurator.getProtocolId(TCPPING.class);
        port_range = 0;
        return_entire_cache = true;
    }

    @ManagedAttribute(description = "The seeds that did not answer when this member started, and have not since")
    public String[] getAbsentSeeds() {
        return absent.stream().map(Object::toString).sorted().toArray(String[]::new);
    }

    @Override
    public void init() throws Exception {
        if (timeoutMillis <= 0) {
            throw new IllegalArgumentException("the discovery timeout must be above 0, but is " + timeoutMillis);
        }
        boolean listed = initial_hosts_str != null || initial_hosts_file != null;
        if (!listed && multicastAddress == null) {
            throw new IllegalArgumentException(
                    "SeedDiscovery has no seeds; set initial_hosts to host[port],host[port]");
        }
        super.init();
        if (!initial_hosts_set_programmatically) {
            // TCPPING has added this machine with each seed's port, which nobody listed.
            initial_hosts.clear();
            if (listed) {
                Util.parseCommaDelimitedHostsInto(
                        initial_hosts, unresolved_hosts, initial_hosts_str, default_port, port_range, stack_type);
            }
        }
        seeds = Set.copyOf(initial_hosts);
    }

    @Override
    public @Nullable Object down(Event event) {
        if (event.getType() == Event.VIEW_CHANGE) {
            firstSearch = null;
        }
        return event.getType() == Event.FIND_INITIAL_MBRS ? findMasterAfresh() : super.down(event);
    }

    /**
     * GMS adds the answers of each later search to those of its first. It would go on asking a master that has left
     * since then, for ten attempts, while the other joiners wait for this one.
     */
    private Responses findMasterAfresh() {
        Responses found = findMaster();
        Responses earlier = firstSearch;
        if (earlier == null) {
            firstSearch = found;
        } else {
            earlier.clear();
        }
        return found;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer logs a task that fails.
    private Responses findMaster() {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        Responses responses = findMembers(null, true, false, timeoutMillis);
        while (!responses.waitFor(Math.max(1, Math.min(REPEAT_MILLIS, millisUntil(deadlineNanos))))
                && millisUntil(deadlineNanos) > 0
                && !Thread.currentThread().isInterrupted()) {
            callFindMembersInAllDiscoveryProtocols(null, true, responses);
        }
        if (responses.isDone()) {
            // The master may have been named by another member, and cannot answer a join without our address.
            callFindMembersInAllDiscoveryProtocols(null, true, responses);
        }
        // A master's answer ends the search early, but the other seeds still have their time.
        timer.schedule(this::reportAbsentSeeds, Math.max(0, millisUntil(deadlineNanos)), TimeUnit.MILLISECONDS);
        // GMS would otherwise wait on for its own join_timeout.
        return responses.done();
    }

    private static long millisUntil(long deadlineNanos) {
        return TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime());
    }

    /** Serialized because TCPPING changes its plain collections here when a name has not resolved yet. */
    @Override
    public synchronized void findMembers(@Nullable List<Address> members, boolean initial, Responses responses) {
        MulticastBeacon current = beacon();
        if (current != null) {
            initial_hosts.removeIf(host -> announced.contains(host) && !seeds.contains(host));
            announced = current.ask();
            announced.stream().filter(host -> !initial_hosts.contains(host)).forEach(initial_hosts::add);
        }
        super.findMembers(members, initial, responses);
    }

    /** Opened by the first search, when the group's name and the port are known. */
    private @Nullable MulticastBeacon beacon() {
        if (beacon == null && multicastAddress != null && transport.localPhysicalAddress() instanceof IpAddress own) {
            var target = new InetSocketAddress(multicastAddress, multicastPort);
            try {
                var local = new InetSocketAddress(transport.getBindAddr(), own.getPort());
                beacon = new MulticastBeacon(target, multicastTtl, local, cluster_name, new QuietLog(this));
            } catch (IOException e) {
                throw new UncheckedIOException("cannot join the multicast group " + target + ": " + e.getMessage(), e);
            }
            beacon.start();
        }
        return beacon;
    }

    @Override
    public void stop() {
        super.stop();
        closeBeacon();
    }

    /** Also here, since a search that was under way at the stop may have opened it again. */
    @Override
    public void destroy() {
        super.destroy();
        closeBeacon();
    }

    private synchronized void closeBeacon() {
        if (beacon != null) {
            beacon.close();
            beacon = null;
        }
    }

    @Override
    protected boolean addDiscoveryResponseToCaches(Address member, String name, @Nullable PhysicalAddress address) {
        if (address != null && seeds.contains(address)) {
            heard.add(address);
            absent.remove(address);
        }
        return super.addDiscoveryResponseToCaches(member, name, address);
    }

    /** A master that is no seed cannot answer a joiner until it is asked, so it is named by those who are. */
    @Override
    protected void sendDiscoveryResponse(List<PingData> known, Address asker) {
        super.sendDiscoveryResponse(
                known.stream()
                        .filter(it ->
                                (is_server && it.isCoord()) || it.getAddress().equals(local_addr))
                        .toList(),
                asker);
    }

    private void reportAbsentSeeds() {
        for (PhysicalAddress seed : seeds) {
            if (!isSelf(seed) && !heard.contains(seed) && absent.add(seed)) {
                log.info("%s: seed %s does not answer; it is asked again in the background", local_addr, seed);
            }
        }
    }

    private boolean isSelf(PhysicalAddress seed) {
        return seed.equals(transport.localPhysicalAddress())
                || seed.equals(new IpAddress(transport.getBindAddr(), transport.getBindPort()));
    }
}
