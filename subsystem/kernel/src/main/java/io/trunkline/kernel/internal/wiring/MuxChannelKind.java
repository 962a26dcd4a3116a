package io.trunkline.kernel.internal.wiring;

import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import javax.management.ObjectName;

/** A fresh, unconnected MuxChannel, which is closed after {@code destroy()}. */
final class MuxChannelKind implements ResourceKind {
    @Override
    public Class<Multiplexed> qualifier() {
        return Multiplexed.class;
    }

    @Override
    public String usage() {
        return "@Multiplexed(id = \"...\") for a MuxChannel";
    }

    @Override
    public Binding bind(InjectionPoint point) {
        Multiplexed wanted = point.qualifier(Multiplexed.class).orElseThrow();
        if (!point.type().isAssignableFrom(MuxChannel.class)) {
            throw new WiringException("@Multiplexed gives a MuxChannel, which is no "
                    + point.type().getName());
        }
        ObjectName factoryName = ObjectNameParser.parse(wanted.factory());
        ValueSupplier supply = context -> {
            if (!(context.instanceOf(factoryName) instanceof JChannelFactory factory)) {
                throw new WiringException(factoryName + " is not a deployed JChannelFactory");
            }
            MuxChannel channel = factory.createMultiplexerChannel(wanted.stack(), wanted.id(), wanted.state());
            context.own(channel);
            return channel;
        };
        return new Binding(factoryName, supply, false);
    }
}
