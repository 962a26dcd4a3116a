package io.trunkline.it.apps;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.ReplicatedHashMap;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;

/** Passes classes that only its archive has to JGroups' building blocks. */
public class Shop implements ShopMBean {
    private final ReplicatedHashMap<String, Order> orders;
    private final RpcDispatcher dispatcher;

    public record Order(URI article, int quantity) implements Serializable {}

    public static class SoldOut extends IOException {
        private static final long serialVersionUID = 1L;
    }

    @Inject
    public Shop(@Multiplexed(id = "shop-map") MuxChannel map, @Multiplexed(id = "shop-calls") MuxChannel calls) {
        orders = new ReplicatedHashMap<>(map);
        dispatcher = new RpcDispatcher(calls, this);
    }

    public void start() throws Exception {
        dispatcher.getChannel().connect("shop");
        orders.getChannel().connect("shop");
        orders.start(0);
    }

    private static Order order(int quantity) {
        return new Order(URI.create("urn:coffee"), quantity);
    }

    @Override
    public void put(String key, int quantity) {
        orders.put(key, order(quantity));
    }

    @Override
    public int quantity(String key) {
        return orders.getOrDefault(key, order(0)).quantity();
    }

    @Override
    public String[] doubleEverywhere(int quantity) throws Exception {
        var call = new MethodCall(Shop.class.getMethod("twice", Order.class), order(quantity));
        return dispatcher
                .<Order>callRemoteMethods(null, call, RequestOptions.SYNC().timeout(0))
                .values()
                .stream()
                .map(it -> it.getException() instanceof SoldOut
                        ? "sold out"
                        : it.getValue().article() + " " + it.getValue().quantity())
                .toArray(String[]::new);
    }

    public Order twice(Order order) throws SoldOut {
        if (order.quantity() > 10) {
            throw new SoldOut();
        }
        return new Order(order.article(), 2 * order.quantity());
    }
}
