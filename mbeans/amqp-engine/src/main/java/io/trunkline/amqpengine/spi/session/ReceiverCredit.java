package io.trunkline.amqpengine.spi.session;

import org.apache.qpid.protonj2.types.transport.Flow;

/** The credit and the delivery count of a link on which we receive. New credit is gathered, to save flow frames. */
public final class ReceiverCredit {
    private int deliveryCount;
    private int credit;
    private int unannounced;

    public ReceiverCredit(long initialDeliveryCount) {
        deliveryCount = (int) initialDeliveryCount;
    }

    public void grant(int more) {
        unannounced += more;
    }

    public boolean isSpent() {
        return credit == 0;
    }

    /** A delivery has ended. */
    public void use() {
        deliveryCount++;
        credit--;
    }

    /** Takes the sender's flow frame. Returns how much credit the sender has given up without a delivery. */
    public int update(Flow flow) {
        int advance = flow.hasDeliveryCount() ? Math.max(0, (int) flow.getDeliveryCount() - deliveryCount) : 0;
        int givenUp = Math.min(advance, credit);
        deliveryCount += advance;
        credit -= givenUp;
        return givenUp;
    }

    public boolean isWorthAnnouncing() {
        return unannounced > 0 && unannounced >= credit / 4;
    }

    public Flow announce(int handle) {
        credit += unannounced;
        unannounced = 0;
        return new Flow()
                .setHandle(handle)
                .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
                .setLinkCredit(credit);
    }
}
