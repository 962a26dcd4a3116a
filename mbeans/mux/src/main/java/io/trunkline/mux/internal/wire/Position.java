package io.trunkline.mux.internal.wire;

/** A place in a stream: through batch {@code number}, which is its last if it has {@code ended}. */
public record Position(StreamId stream, long number, boolean ended) {}
