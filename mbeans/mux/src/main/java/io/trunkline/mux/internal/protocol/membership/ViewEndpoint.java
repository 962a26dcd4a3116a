package io.trunkline.mux.internal.protocol.membership;

import java.util.Map;
import org.jgroups.Address;
import org.jgroups.View;

/** The part of a service's endpoint that is told its views. */
public interface ViewEndpoint {
    /** The number of the last view that the application got in an earlier connection, or 0. */
    long lastViewNumber();

    /** A new service view, in the stack's addresses, and the generated address of each host that has one. */
    void viewChanged(View view, Map<Address, Address> generated);
}
