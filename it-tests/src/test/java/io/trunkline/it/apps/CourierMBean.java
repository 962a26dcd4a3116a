package io.trunkline.it.apps;

public interface CourierMBean extends ServiceAppMBean {
    /** Multicasts a {@code java.io.File}, and then a list of strings. */
    void sendFileThenList() throws Exception;

    /** Multicasts a {@code java.net.URL}, which is no plain value, since comparing one looks up its host. */
    void sendUrl() throws Exception;

    /** Returns the class names of the objects that were read. */
    String[] getReceived();
}
