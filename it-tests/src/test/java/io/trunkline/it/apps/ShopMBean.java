package io.trunkline.it.apps;

public interface ShopMBean {
    void put(String key, int quantity);

    /** The quantity that the replicated map has here, or 0. */
    int quantity(String key);

    /** Has every host double an order, and returns the answers or failures as text. */
    String[] doubleEverywhere(int quantity) throws Exception;
}
