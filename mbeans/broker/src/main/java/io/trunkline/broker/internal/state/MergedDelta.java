package io.trunkline.broker.internal.state;

import io.trunkline.messaging.spi.message.Message;

/** The delta from which a merged event was made, and the event that it was merged into. Kept in memory only. */
public record MergedDelta(Message delta, long baseId) {}
