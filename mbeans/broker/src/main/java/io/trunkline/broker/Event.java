package io.trunkline.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message from a store. Its values are of the JDK's own classes, and belong to whoever gets it.
 *
 * @param deliveryCount how many earlier deliveries may have been acted on
 * @param body a {@code String}, a {@code byte[]}, or whatever other AMQP value was published
 * @param annotations what the publisher or the broker has noted, such as why it became a dead letter
 */
public record Event(
        long id,
        Instant storedAt,
        int deliveryCount,
        @Nullable Object body,
        Map<String, Object> properties,
        Map<String, Object> annotations) {
    /** The body as text. Bytes are read as UTF-8, and no body is the empty text. */
    public String text() {
        return body instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(body, "");
    }
}
