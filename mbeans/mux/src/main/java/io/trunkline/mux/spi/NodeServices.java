package io.trunkline.mux.spi;

/** The ids of the services that a node runs for itself. */
public final class NodeServices {
    /** Nodes find the voters through this service, so it is never ordered, whatever its stack asks for. */
    public static final String DIRECTORY = "trunkline.directory";

    private NodeServices() {}
}
