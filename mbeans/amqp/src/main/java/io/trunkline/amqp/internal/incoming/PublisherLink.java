package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.link.DynamicNodes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;

/** A link on which the client sends to one address. Its credit is the destination's. */
public final class PublisherLink extends IncomingLink implements DestinationPublisher.Owner {
    private final DestinationPublisher publisher;

    public PublisherLink(Context context, IncomingSession incoming, int handle, Attach request) {
        super(context, incoming, handle, request);
        publisher = new DestinationPublisher(context.publishers(), incoming, this, this, true);
    }

    @Override
    Runnable prepareTarget(Attach request, Attach answer) throws RefusalException {
        if (!(request.getTarget() instanceof Target target)) {
            throw RefusalException.invalid("a link that sends needs a target");
        }
        Wants wants = Termini.wants(target.getCapabilities());
        Target ours = new Target().setCapabilities(Termini.kinds(target.getCapabilities()));
        answer.setTarget(ours);
        Consumer<String> connect = address -> {
            ours.setAddress(address);
            publisher.aimAt(address);
            var wanted = io.trunkline.messaging.spi.link.Attach.to(address, wants, client.caller());
            resolve(wanted, Right.PUBLISH, publisher).ifPresent(this::close);
        };
        if (target.isDynamic()) {
            var lifetime = DynamicNodes.Lifetime.of(target.getDynamicNodeProperties());
            ours.setDynamic(true).setDynamicNodeProperties(lifetime.properties());
            return () -> createNode(wants, lifetime, connect);
        }
        String address = Termini.address(target.getAddress(), Termini.isTemporary(target.getCapabilities()));
        return () -> connect.accept(address);
    }

    @Override
    public void attached() {
        if (resolved()) {
            begin();
        }
    }

    @Override
    public void progressed(int answered, int moreCredit) {
        grant(moreCredit);
    }

    @Override
    public void closed(LinkError error) {
        resolved();
        close(error);
    }

    @Override
    void accept(IncomingDelivery delivery, Message message) {
        publisher.add(delivery, message);
    }

    @Override
    void skip(int count) {
        publisher.skip(count);
    }

    @Override
    void handOver() {
        publisher.handOver();
    }

    @Override
    boolean awaitsOutcomes() {
        return !publisher.isIdle();
    }

    @Override
    void letGo(EndCause cause) {
        publisher.finish(cause);
    }
}
