package io.trunkline.amqp.internal;

import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;

/** A link on which the client sends to one address. Its credit is the destination's. */
final class PublisherLink extends InboundLink implements Feed.Owner {
    private final Feed feed;

    PublisherLink(Session session, int handle, Attach request) {
        super(session, handle, request);
        feed = new Feed(this, this);
    }

    @Override
    Runnable prepareTarget(Attach request, Attach answer) throws Refusal {
        if (!(request.getTarget() instanceof Target target)) {
            throw new Refusal(LinkError.invalid("a link that sends needs a target"));
        }
        Wants wants = Termini.wants(target.getCapabilities());
        Target ours = new Target().setCapabilities(Termini.kinds(target.getCapabilities()));
        answer.setTarget(ours);
        Consumer<String> connect = address -> {
            ours.setAddress(address);
            feed.aimAt(address);
            resolve(io.trunkline.messaging.spi.link.Attach.to(address, wants, connection.caller()), Right.PUBLISH, feed)
                    .ifPresent(this::close);
        };
        if (target.isDynamic()) {
            var lifetime = Temporaries.Lifetime.of(target.getDynamicNodeProperties());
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
    void accept(Arrival arrival, Message message) {
        feed.add(arrival, message);
    }

    @Override
    void skip(int count) {
        feed.skip(count);
    }

    @Override
    void handOver() {
        feed.handOver();
    }

    @Override
    boolean awaitsOutcomes() {
        return !feed.isIdle();
    }

    @Override
    void letGo(EndCause cause) {
        feed.finish(cause);
    }
}
