package io.trunkline.transport.internal;

import io.trunkline.base.spi.log.LogThrottle;
import java.time.Duration;
import java.util.function.Supplier;
import org.jgroups.stack.Protocol;

/** Warns once a minute for each subject, and about a bounded number of subjects, however often things go wrong. */
public final class QuietLog {

    private final Protocol owner;
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1));

    public QuietLog(Protocol owner) {
        this.owner = owner;
    }

    public void warn(Object subject, Supplier<String> text) {
        if (throttle.admits(subject)) {
            owner.getLog().warn("%s: %s", owner.getAddress(), text.get());
        }
    }

    public void oversized(int bytes, int maxFrameBytes) {
        warn(
                "oversized",
                () ->
                        "a message of %d bytes cannot be sent, as max_frame_size is %d; add FRAG2 to the stack, or raise the limit on every member"
                                .formatted(bytes, maxFrameBytes));
    }
}
