package io.trunkline.it.apps;

public interface TurnstileMBean {
    /** Counts one visitor on every host, and returns each host's count. */
    int[] admit() throws Exception;
}
