package io.trunkline.mux.cluster;

import java.io.Serializable;

/** An application's own class. {@link ObjectsTest} gives each member its own copy of it. */
public record Parcel(Object content) implements Serializable {}
