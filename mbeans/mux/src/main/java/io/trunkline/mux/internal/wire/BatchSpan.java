package io.trunkline.mux.internal.wire;

/** The batches of a stream above {@code after}, through {@code through}. */
public record BatchSpan(StreamId stream, long after, long through) {}
