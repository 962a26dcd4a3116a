package io.trunkline.amqp.internal.link;

import io.trunkline.amqp.internal.limits.LinkQuota;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.messaging.spi.address.AddressSpace;
import java.util.Queue;

/**
 * What a link needs of its connection to attach and to detach.
 *
 * @param reports the links that have something to pass on at the end of the batch
 */
public record AmqpLinkContext(
        ConnectionExecutor executor,
        ClientIdentity client,
        AddressSpace addresses,
        LinkQuota quota,
        LinkNames names,
        DynamicNodes dynamicNodes,
        Queue<DeferredStep> reports) {}
