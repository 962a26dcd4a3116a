package io.trunkline.mux.internal.runtime.ordered;

import java.io.InputStream;
import java.io.OutputStream;

/** Stands between the log and the application until a host has installed its first state. It runs in the inbox. */
public interface InitialState {
    /** Writes the state that a new service begins with. */
    void supply(OutputStream out) throws Exception;

    /** Gives the application its first state from the log. */
    void install(InputStream in) throws Exception;
}
