package io.trunkline.amqpengine.spi.session;

import org.apache.qpid.protonj2.types.transport.Flow;

/** The credit and the delivery count of a link on which we send. */
public final class SenderCredit {
    private static final long MOST_CREDIT = 0xFFFF_FFFFL;

    private int deliveryCount;
    private long credit;

    public long remaining() {
        return credit;
    }

    /** Deliveries that the receiver had not seen when it sent the frame count against the credit in it. */
    public void update(Flow flow) {
        if (flow.hasLinkCredit()) {
            int inFlight = deliveryCount - (flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() : 0);
            credit = Math.max(0, flow.getLinkCredit() - inFlight);
        }
    }

    public void limitTo(long most) {
        credit = Math.min(credit, most);
    }

    /** A delivery begins. */
    public void use() {
        deliveryCount++;
        credit--;
    }

    /** Gives up what is left, as the answer to a drain. */
    public void drain() {
        deliveryCount += (int) credit;
        credit = 0;
    }

    public Flow toFlow(int handle, boolean drain) {
        return new Flow()
                .setHandle(handle)
                .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
                .setLinkCredit(Math.min(credit, MOST_CREDIT))
                .setDrain(drain);
    }
}
