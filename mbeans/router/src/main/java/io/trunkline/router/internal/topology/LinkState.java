package io.trunkline.router.internal.topology;

import io.trunkline.router.internal.address.AddressClass;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every router's {@link RouterProfile}: its neighbours, mobile addresses and link routes.
 *
 * <p>A new neighbour is sent all profiles whole, and from then on every update that this router applies, in order. So
 * it can always apply the next change, unless it has forgotten a router that was long out of reach; then it asks.
 */
public final class LinkState {
    public static final int MOST_ROUTERS = 1024;

    private static final System.Logger LOG = System.getLogger(LinkState.class.getName());
    private static final long FORGET_AFTER_MILLIS = 60_000;
    private static final long REVIEW_MILLIS = 1_000;
    private static final long CLAIM_MILLIS = 10_000;

    /** One connection to another router, which delivers in order or ends. */
    public interface Neighbour {
        String router();

        int cost();

        void send(LinkStateUpdate update);

        /** Asks for a router's whole profile. */
        void ask(String origin);
    }

    /** Hears of the entries of reachable routers, neighbours aside. One that goes out of reach withdraws them all. */
    public interface Listener {
        void advertised(String router, String key, Advert advert);
    }

    private final RouterProfile own;
    private final Listener listener;
    private final long mostBytes;
    private final Map<String, RouterProfile> others = new LinkedHashMap<>();
    private final List<Neighbour> neighbours = new ArrayList<>();
    private final Map<String, Advert> unsent = new LinkedHashMap<>();
    private Routes routes;
    private boolean stale;
    private long bytes;
    private long nowMillis;
    private long reviewAtMillis;

    /** The highest incarnation that anyone has stated for this router's name. */
    private long rivalIncarnation = -1;

    private long claimAtMillis = Long.MIN_VALUE;

    /** The other routers' profiles may take {@code mostBytes} in all. */
    public LinkState(String self, long incarnation, long mostBytes, Listener listener) {
        own = new RouterProfile(self, incarnation, 0);
        this.mostBytes = mostBytes;
        this.listener = listener;
        routes = new Routes(self, Map.of());
    }

    /** As of the last {@link #flush}. */
    public Routes routes() {
        return routes;
    }

    /** What the other routers' profiles take. */
    public long bytes() {
        return bytes;
    }

    public int addressesOf(String router) {
        RouterProfile profile = router.equals(own.router) ? own : others.get(router);
        return profile == null ? 0 : profile.entries.size() - profile.neighbours.size();
    }

    public void advertise(String key, Advert advert) {
        unsent.put(key, advert);
    }

    public void add(Neighbour neighbour) {
        neighbours.add(neighbour);
        neighbour.send(own.whole());
        others.values().forEach(profile -> neighbour.send(profile.whole()));
        costChanged(neighbour);
    }

    public void remove(Neighbour neighbour) {
        neighbours.remove(neighbour);
        costChanged(neighbour);
    }

    public void costChanged(Neighbour neighbour) {
        Advert cheapest = neighbours.stream()
                .filter(other -> other.router().equals(neighbour.router()))
                .map(other -> new Advert(1, other.cost()))
                .min(Comparator.comparingInt(Advert::measure))
                .orElse(Advert.NONE);
        advertise(AddressClass.ROUTER.key(neighbour.router()), cheapest);
    }

    public void asked(Neighbour from, String origin) {
        RouterProfile profile = origin.equals(own.router) ? own : others.get(origin);
        if (profile != null) {
            from.send(profile.whole());
        }
    }

    /** Returns false, having changed nothing, if it would pass the limit on routers or bytes. */
    public boolean receive(Neighbour from, LinkStateUpdate update) {
        if (update.origin().equals(own.router)) {
            if (own.isOlderThan(update)) {
                rivalIncarnation = Math.max(rivalIncarnation, update.incarnation());
            }
            return true;
        }
        RouterProfile known = others.get(update.origin());
        if (known != null && !known.isOlderThan(update)) {
            return true;
        }
        boolean follows =
                known != null && known.incarnation == update.incarnation() && known.sequence + 1 == update.sequence();
        if (!update.whole() && !follows) {
            from.ask(update.origin());
            return true;
        }
        RouterProfile profile =
                known == null ? new RouterProfile(update.origin(), update.incarnation(), nowMillis) : known;
        if ((known == null && others.size() + 1 >= MOST_ROUTERS) || bytes + growth(profile, update) > mostBytes) {
            return false;
        }
        others.put(profile.router, profile);
        apply(profile, update);
        flood(update, from);
        return true;
    }

    private static long growth(RouterProfile profile, LinkStateUpdate update) {
        long growth = update.whole() ? -profile.bytes : 0;
        for (Map.Entry<String, Advert> entry : update.entries().entrySet()) {
            if (!entry.getValue().isNone() && (update.whole() || !profile.entries.containsKey(entry.getKey()))) {
                growth += LinkStateUpdate.bytesOf(entry.getKey());
            }
        }
        return growth;
    }

    private void apply(RouterProfile profile, LinkStateUpdate update) {
        bytes -= profile.bytes;
        if (update.whole()) {
            List<String> gone = new ArrayList<>(profile.entries.keySet());
            gone.removeIf(update.entries()::containsKey);
            gone.forEach(key -> set(profile, key, Advert.NONE));
        }
        update.entries().forEach((key, advert) -> set(profile, key, advert));
        profile.incarnation = update.incarnation();
        profile.sequence = update.sequence();
        bytes += profile.bytes;
    }

    private void set(RouterProfile profile, String key, Advert advert) {
        if (!profile.set(key, advert)) {
            return;
        }
        if (AddressClass.ROUTER.owns(key)) {
            stale = true;
        } else if (profile.shown) {
            listener.advertised(profile.router, key, advert);
        }
    }

    private void flood(LinkStateUpdate update, @Nullable Neighbour except) {
        for (Neighbour neighbour : neighbours) {
            if (!neighbour.equals(except)) {
                neighbour.send(update);
            }
        }
    }

    /** Sends this router's changes as one update, and brings the routes up to date. */
    public void flush() {
        if (!unsent.isEmpty()) {
            Map<String, Advert> changes = new LinkedHashMap<>();
            unsent.forEach((key, advert) -> {
                if (own.set(key, advert)) {
                    changes.put(key, advert);
                    stale |= AddressClass.ROUTER.owns(key);
                }
            });
            unsent.clear();
            if (!changes.isEmpty()) {
                flood(new LinkStateUpdate(own.router, own.incarnation, ++own.sequence, false, changes), null);
            }
        }
        if (stale) {
            stale = false;
            Map<String, Map<String, Integer>> claims = new HashMap<>();
            claims.put(own.router, Map.copyOf(own.neighbours));
            others.forEach((router, profile) -> claims.put(router, Map.copyOf(profile.neighbours)));
            routes = new Routes(own.router, claims);
            others.values().forEach(this::show);
        }
    }

    private void show(RouterProfile profile) {
        if (profile.shown != routes.reaches(profile.router)) {
            profile.shown = !profile.shown;
            profile.lastShownAtMillis = nowMillis;
            profile.entries.forEach((key, advert) -> {
                if (!AddressClass.ROUTER.owns(key)) {
                    listener.advertised(profile.router, key, profile.shown ? advert : Advert.NONE);
                }
            });
        }
    }

    public void tick(long now) {
        nowMillis = now;
        if (rivalIncarnation >= own.incarnation && now >= claimAtMillis) {
            reclaimName();
        }
        if (now >= reviewAtMillis) {
            reviewAtMillis = now + REVIEW_MILLIS;
            others.values()
                    .removeIf(profile -> !profile.shown && now - profile.lastShownAtMillis > FORGET_AFTER_MILLIS);
            bytes = others.values().stream().mapToLong(profile -> profile.bytes).sum();
            askForMissing();
        }
    }

    /** For a router that stops, so that {@link #bytes} falls to nothing. */
    public void forgetOthers() {
        others.clear();
        bytes = 0;
    }

    /** Once, this is a start after the clock was set back. Again and again, it is another router of the same name. */
    private void reclaimName() {
        if (claimAtMillis != Long.MIN_VALUE) {
            LOG.log(Level.WARNING, "Another router is named " + own.router + " too; give each node its own --name");
        }
        claimAtMillis = nowMillis + CLAIM_MILLIS;
        own.incarnation = rivalIncarnation + 1;
        flood(own.whole(), null);
    }

    private void askForMissing() {
        for (String router : routes.reachable()) {
            for (String named : routes.neighbours(router).keySet()) {
                if (!named.equals(own.router) && !others.containsKey(named)) {
                    String hop = routes.nextHop(router);
                    neighbours.stream().filter(it -> it.router().equals(hop)).forEach(it -> it.ask(named));
                }
            }
        }
    }
}
