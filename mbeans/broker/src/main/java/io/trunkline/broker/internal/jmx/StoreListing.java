package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.StoresMXBean.FolderInfo;
import io.trunkline.broker.StoresMXBean.StorePage;
import io.trunkline.broker.StoresMXBean.StoreRow;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.address.AddressSpace;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists stores in parts, so that a console's cost does not grow with their number. */
record StoreListing(AllStores stores) {
    private static final int MOST = 1_000;

    private static final Map<String, Comparator<StoreRow>> ORDERS = Map.of(
            "depth", Comparator.comparingLong(StoreRow::depth),
            "bytes", Comparator.comparingLong(StoreRow::storedBytes),
            "publish-rate", Comparator.comparingDouble(StoreRow::publishRate),
            "delivery-rate", Comparator.comparingDouble(StoreRow::deliveryRate),
            "consumers", Comparator.comparingInt(StoreRow::consumers));

    private static String prefix(String folder) {
        return folder.isEmpty() || folder.endsWith("/") ? folder : folder + "/";
    }

    /** In and below a folder. */
    Stream<String> names(String folder) {
        String prefix = prefix(folder);
        return stores.all().map(StoreSettings::name).filter(name -> name.startsWith(prefix));
    }

    /** A filter that matched the random end of a temporary store's name would give it away, one character at a time. */
    private static String searchable(String name) {
        int end = name.startsWith(AddressSpace.DYNAMIC_PREFIX) ? name.lastIndexOf('.') + 1 : name.length();
        return name.substring(0, end).toLowerCase(Locale.ROOT);
    }

    StorePage page(String folder, String filter, String order, int offset, int count) {
        checkCount(count);
        if (offset < 0) {
            throw new IllegalArgumentException("the offset is " + offset + "; use 0 for the first store");
        }
        String wanted = filter.toLowerCase(Locale.ROOT);
        List<String> names = names(folder)
                .filter(name -> name.equals(filter) || searchable(name).contains(wanted))
                .sorted()
                .toList();
        if (order.isEmpty() || order.equals("name")) {
            return new StorePage(
                    names.size(), rows(names.stream().skip(offset).limit(count)).toList());
        }
        Comparator<StoreRow> lowestFirst = ORDERS.get(order);
        if (lowestFirst == null) {
            throw new IllegalArgumentException("the order is '" + order + "', and must be name or one of "
                    + String.join(", ", new TreeSet<>(ORDERS.keySet())));
        }
        Stream<StoreRow> ordered = rows(names.stream()).sorted(lowestFirst.reversed());
        return new StorePage(names.size(), ordered.skip(offset).limit(count).toList());
    }

    private Stream<StoreRow> rows(Stream<String> wanted) {
        List<String> names = wanted.toList();
        Map<String, StoreFigures> figures = stores.figuresOf(names);
        return names.stream()
                .flatMap(name -> stores.find(name).stream())
                .map(store -> row(store, figures.get(store.name())));
    }

    private StoreRow row(StoreSettings settings, @Nullable StoreFigures figures) {
        return new StoreRow(
                settings.name(),
                StoreSettings.word(settings.kind()),
                StoreSettings.word(settings.type()),
                stores.isClustered(settings.name()),
                settings.keying().text(),
                settings.capacity(),
                figures != null ? figures.depth() : 0,
                figures != null ? figures.contentBytes() : 0,
                figures != null ? figures.publishedPerSecond() : 0,
                figures != null ? figures.deliveredPerSecond() : 0,
                figures != null ? figures.consumers().size() : 0,
                figures != null ? "" : stores.cluster().problem());
    }

    List<FolderInfo> folders(String folder, int count) {
        checkCount(count);
        int start = prefix(folder).length();
        Map<String, FolderInfo> found = new TreeMap<>();
        names(folder).forEach(name -> {
            int end = name.indexOf('/', start);
            if (end >= 0) {
                var one = new FolderInfo(name.substring(0, end), 1, name.indexOf('/', end + 1) >= 0);
                found.merge(
                        one.path(), one, (a, b) -> new FolderInfo(a.path(), a.stores() + 1, a.parent() || b.parent()));
            }
        });
        return found.values().stream().limit(count).toList();
    }

    private static void checkCount(int count) {
        if (count < 1 || count > MOST) {
            throw new IllegalArgumentException("a listing of " + count + " is refused; ask for 1 to " + MOST);
        }
    }
}
