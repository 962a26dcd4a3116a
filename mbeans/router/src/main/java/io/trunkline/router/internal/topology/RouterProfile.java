package io.trunkline.router.internal.topology;

import io.trunkline.router.internal.address.AddressClass;
import java.util.HashMap;
import java.util.Map;

/** All that one router has said of itself, up to a sequence number. */
final class RouterProfile {
    final String router;
    final Map<String, Advert> entries = new HashMap<>();

    /** The neighbours among the entries, with their costs. */
    final Map<String, Integer> neighbours = new HashMap<>();

    long incarnation;
    long sequence;
    long bytes;

    /** Whether it is reachable, so that its entries are in the address table. */
    boolean shown;

    long lastShownAtMillis;

    RouterProfile(String router, long incarnation, long nowMillis) {
        this.router = router;
        this.incarnation = incarnation;
        lastShownAtMillis = nowMillis;
    }

    boolean isOlderThan(LinkStateUpdate update) {
        return incarnation != update.incarnation() ? incarnation < update.incarnation() : sequence < update.sequence();
    }

    /** Returns whether that is a change. */
    boolean set(String key, Advert advert) {
        Advert before = advert.isNone() ? entries.remove(key) : entries.put(key, advert);
        bytes += ((advert.isNone() ? 0 : 1) - (before == null ? 0 : 1)) * LinkStateUpdate.bytesOf(key);
        if (AddressClass.ROUTER.owns(key)) {
            neighbours.compute(
                    AddressClass.nameOf(key), (name, cost) -> advert.isNone() ? null : Math.max(1, advert.measure()));
        }
        return before == null ? !advert.isNone() : !before.equals(advert);
    }

    LinkStateUpdate whole() {
        return new LinkStateUpdate(router, incarnation, sequence, true, new HashMap<>(entries));
    }
}
