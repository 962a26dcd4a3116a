package io.trunkline.fuzz;

import io.trunkline.broker.internal.state.StoreRecordTarget;
import io.trunkline.cluster.internal.protocol.GatewayFrameTarget;
import io.trunkline.journal.spi.file.JournalTarget;
import io.trunkline.kernel.DescriptorTarget;
import io.trunkline.messaging.spi.message.MessageTarget;
import io.trunkline.messaging.spi.message.SelectorTarget;
import io.trunkline.mux.internal.config.StackFileTarget;
import io.trunkline.mux.internal.runtime.MuxFrameTarget;
import io.trunkline.router.internal.address.AddressTarget;
import io.trunkline.router.internal.admin.RouterFileTarget;
import io.trunkline.router.internal.core.RouterFrameTarget;
import io.trunkline.transport.internal.TransportFrameTarget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The fuzz targets, by the names that {@code it-tests/fuzz/run SECONDS [TARGET...]} takes. The script runs Jazzer on
 * Trunkline's own parsers, in a heap of 128 MB.
 *
 * <p>A finding is any exception other than the parser's refusal, allocation out of proportion to the input, 10 s spent
 * on one input, or a network connection. A finding is also a breach of the target's own rules, which its class
 * describes.
 */
public final class Targets {
    private static final Map<String, Supplier<Target>> ALL = new TreeMap<>(Map.ofEntries(
            Map.entry("addresses", AddressTarget::new),
            Map.entry("descriptors", DescriptorTarget::new),
            Map.entry("gateway-frames", GatewayFrameTarget::new),
            Map.entry("journal", JournalTarget::new),
            Map.entry("messages", MessageTarget::new),
            Map.entry("mux-frames", MuxFrameTarget::new),
            Map.entry("router-file", RouterFileTarget::new),
            Map.entry("router-frames", RouterFrameTarget::new),
            Map.entry("selectors", SelectorTarget::new),
            Map.entry("stack-files", StackFileTarget::new),
            Map.entry("store-records", StoreRecordTarget::new),
            Map.entry("transport-frames", TransportFrameTarget::new)));

    private Targets() {}

    /** Prints the given names if they are all known, or every name if none is given. */
    public static void main(String[] given) {
        if (!names().containsAll(List.of(given))) {
            System.err.println("the targets are " + String.join(", ", names()));
            System.exit(2);
        }
        System.out.println(String.join(" ", given.length == 0 ? names() : List.of(given)));
    }

    static Set<String> names() {
        return ALL.keySet();
    }

    static Target named(String name) {
        return ALL.get(name).get();
    }
}
