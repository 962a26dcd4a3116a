package io.trunkline.it.storeapps;

public interface RelayMBean {
    /** Whether every call of the listener has had this archive's class loader, and a thread that is no lane. */
    boolean isCalledProperly();
}
