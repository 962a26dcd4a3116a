package io.trunkline.it.apps;

public interface HolderMBean extends ServiceAppMBean {
    String getText();

    void setText(String text);

    void setMegabytes(int megabytes);

    long getBytesVerified();

    /** Makes snapshots stop half way, until {@link #resume}. */
    void stall();

    void resume();

    boolean isStalled();
}
