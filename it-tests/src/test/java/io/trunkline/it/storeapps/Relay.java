package io.trunkline.it.storeapps;

import io.trunkline.broker.EventChannel;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.StoreName;
import jakarta.inject.Inject;

/** Announces each order on a channel, fails on a bad one, and leaves its subscription for the kernel to close. */
public final class Relay implements RelayMBean {
    private final EventChannel news;
    private volatile boolean calledProperly = true;

    @Inject
    @StoreName("shop/orders")
    private EventQueue orders;

    @Inject
    public Relay(@StoreName("shop/news") EventChannel news) {
        this.news = news;
    }

    public void start() {
        orders.consume(order -> {
            Thread thread = Thread.currentThread();
            calledProperly &= thread.getContextClassLoader() == getClass().getClassLoader()
                    && !thread.getName().contains("lane");
            if (order.text().equals("bad")) {
                throw new IllegalArgumentException("a bad order");
            }
            news.publish("sold " + order.text(), order.properties()).get();
        });
    }

    @Override
    public boolean isCalledProperly() {
        return calledProperly;
    }
}
