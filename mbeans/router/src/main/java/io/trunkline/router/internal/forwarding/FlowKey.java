package io.trunkline.router.internal.forwarding;

import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RouterProtocolException;

/**
 * Messages that take the same way, and share a window on each connection. Those of one key follow a tree, so no two
 * windows wait for each other.
 *
 * @param anchor a multicast's ingress router, or an anycast's target
 * @param diverted whether its messages came here for other consumers. They leave their tree while they hold a window, so
 *     they join a flow only when they need not wait in it. The neighbour is not told
 */
record FlowKey(String address, Treatment treatment, String anchor, boolean diverted) {
    /** A flow sends no more while so many of its bytes are in the neighbour's memory. */
    static final int WINDOW_BYTES = 2 << 20;

    void write(RecordEncoder out) {
        out.text(address).number(treatment.code()).text(anchor);
    }

    static FlowKey read(RecordDecoder in) {
        String address = in.name();
        long code = in.number();
        AddressClass kind = AddressSyntax.classOf(address);
        if (kind != AddressClass.MOBILE && kind != AddressClass.AREA) {
            throw new RouterProtocolException("a flow is for a " + kind.label() + " address");
        }
        for (Treatment treatment : Treatment.forUsers()) {
            if (treatment.code() == code) {
                return new FlowKey(address, treatment, in.routerId(), false);
            }
        }
        throw new RouterProtocolException("a flow has the unknown treatment " + code);
    }
}
