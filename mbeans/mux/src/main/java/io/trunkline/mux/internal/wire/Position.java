package io.trunkline.mux.internal.wire;

/** A place in a stream: through batch {@code number}. */
public record Position(StreamId stream, long number) {}
