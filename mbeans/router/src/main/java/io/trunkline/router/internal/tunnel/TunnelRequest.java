package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RouterProtocolException;
import io.trunkline.security.spi.Caller;
import java.util.List;

/**
 * A whole link on its way to another router.
 *
 * @param viaRoute whether the target was chosen for a link route that it advertises, and not by its name
 * @param waits see {@link Publisher#waitsForConsumers()}
 */
public record TunnelRequest(
        String target, int hops, boolean viaRoute, boolean subscriber, boolean waits, Attach attach) {
    private static final List<Attach.Wants> WANTS = List.of(Attach.Wants.ANY, Attach.Wants.QUEUE, Attach.Wants.CHANNEL);

    private static final List<StartPosition.Kind> STARTS = List.of(
            StartPosition.Kind.UNSTATED,
            StartPosition.Kind.NEXT,
            StartPosition.Kind.LAST,
            StartPosition.Kind.AFTER_ID,
            StartPosition.Kind.FROM_TIME);

    private static final List<Attach.Option> OPTIONS = List.of(
            Attach.Option.BROWSE,
            Attach.Option.NO_LOCAL,
            Attach.Option.DELTA,
            Attach.Option.CONFLATE,
            Attach.Option.MARKER,
            Attach.Option.KEYED);

    /** Whether its destination is a routed address, and not a store or an outside broker. */
    public boolean isForRoutedAddress() {
        return AddressSyntax.place(attach.address())
                .filter(place -> !place.isDynamic())
                .isPresent();
    }

    /** What a client is told that asks the link for something which does not cross routers. */
    public String lacks(String feature) {
        String place =
                "'" + attach.address() + "' is on node " + target + ", and a link to another node offers no " + feature;
        return isForRoutedAddress()
                ? place + "; use a channel or queue"
                : place + "; connect to that node itself, or use a clustered store";
    }

    public TunnelRequest oneHopOn() {
        return new TunnelRequest(target, hops + 1, viaRoute, subscriber, waits, attach);
    }

    public void write(RecordEncoder out) {
        out.text(target).number(hops).flag(viaRoute).flag(subscriber).flag(waits);
        Caller caller = attach.caller();
        out.text(caller.user()).remark(caller.host()).text(caller.container()).remark(caller.description());
        out.bits(caller.connectionId()).flag(caller.soleConnection());
        out.text(attach.address()).number(WANTS.indexOf(attach.wants()));
        out.number(STARTS.indexOf(attach.start().kind())).number(attach.start().value());
        OPTIONS.forEach(option -> out.flag(attach.has(option)));
        out.text(attach.selector() == null ? "" : attach.selector().text());
    }

    public static TunnelRequest read(RecordDecoder in) {
        return new TunnelRequest(
                in.routerId(), in.upTo(Short.MAX_VALUE, "a hop count"), in.flag(), in.flag(), in.flag(), attach(in));
    }

    private static Attach attach(RecordDecoder in) {
        var caller = new Caller(in.text(), in.text(), in.text(), in.text(), in.bits(), in.flag());
        Attach attach = Attach.to(in.name(), in.oneOf(WANTS), caller)
                .withStart(new StartPosition(in.oneOf(STARTS), in.number()));
        for (Attach.Option option : OPTIONS) {
            attach = in.flag() ? attach.with(option) : attach;
        }
        String selector = in.text();
        try {
            return selector.isEmpty() ? attach : attach.withSelector(Selector.parse(selector));
        } catch (IllegalArgumentException e) {
            throw new RouterProtocolException("a link has a selector that its own router should have refused");
        }
    }
}
