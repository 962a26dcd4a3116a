package io.trunkline.it.apps;

public interface CallbackLogMBean extends ServiceAppMBean {
    void say(String text) throws Exception;

    /** The callbacks so far: {@code suspended}, {@code resumed}, {@code view of N}, or a message's text. */
    String[] getCallbacks();

    /** When this callback last returned, by the wall clock. */
    long millisOf(String callback);
}
