package io.trunkline.mux.internal.wire;

/** A place in a stream: through batch {@code number}. */
public record StreamPosition(StreamId stream, long number) {}
