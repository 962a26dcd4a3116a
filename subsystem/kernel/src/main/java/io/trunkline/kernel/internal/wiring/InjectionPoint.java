package io.trunkline.kernel.internal.wiring;

import io.trunkline.broker.Broker;
import io.trunkline.broker.EventChannel;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.EventStore;
import io.trunkline.broker.StoreName;
import io.trunkline.broker.Stores;
import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.Coordination;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.spi.NameRule;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Named;
import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import javax.management.ObjectName;

/**
 * A field or parameter that asks for a value.
 *
 * @param label how messages name it
 * @param type what it can hold
 * @param annotations its own, and for a setter's parameter also the setter's
 */
record InjectionPoint(String label, Class<?> type, List<Annotation> annotations) {
    /**
     * How one injection point is filled.
     *
     * @param providers the MBeans that the value comes from, and so dependencies
     * @param supply called before each {@code create()}
     * @param pinsProvider whether the value may keep the providers' classes loaded
     */
    record Binding(Set<ObjectName> providers, ValueSupplier supply, boolean pinsProvider) {}

    /** Binds it to the resource that its qualifier asks for, or throws a {@link WiringException}. */
    Binding bind() {
        List<Annotation> qualifiers = Stream.of(Multiplexed.class, StoreName.class, Coordinated.class, Named.class)
                .flatMap(kind -> annotations.stream().filter(kind::isInstance).limit(1))
                .toList();
        if (qualifiers.isEmpty() && type == Coordination.class) {
            return coordinated("");
        }
        if (qualifiers.size() != 1) {
            throw new WiringException("it needs one qualifier: @Multiplexed(id = \"...\") for a MuxChannel"
                    + " or @StoreName(\"...\") for an EventChannel or EventQueue"
                    + " or @Coordinated(\"...\") for a FencedLock, ClusterCounter or ClusterMap"
                    + " or @Named(\"domain:key=value\") for another MBean");
        }
        Annotation qualifier = qualifiers.get(0);
        if (qualifier instanceof Multiplexed wanted) {
            return muxChannel(wanted);
        }
        if (qualifier instanceof Coordinated wanted) {
            return coordinated(wanted.value());
        }
        return qualifier instanceof StoreName name ? store(name.value()) : otherBean((Named) qualifier);
    }

    /** A fresh, unconnected MuxChannel, which is closed after {@code destroy()}. */
    private Binding muxChannel(Multiplexed wanted) {
        if (!type.isAssignableFrom(MuxChannel.class)) {
            throw new WiringException("@Multiplexed gives a MuxChannel, which is no " + type.getName());
        }
        ObjectName factoryName = ObjectNameParser.parse(wanted.factory());
        ValueSupplier supply = context -> {
            if (!(context.instanceOf(factoryName) instanceof JChannelFactory factory)) {
                throw new WiringException(factoryName + " is not a deployed JChannelFactory");
            }
            MuxChannel channel = factory.createMultiplexerChannel(wanted.stack(), wanted.id(), wanted.state());
            context.own(channel);
            return wanted.ordered() ? channel.registerForOrder() : channel;
        };
        Set<ObjectName> providers = Set.of(factoryName);
        return new Binding(wanted.ordered() ? VoterDependencies.addedTo(providers) : providers, supply, false);
    }

    /** A lock, counter or map of the MBean's own scope, or that scope. */
    private Binding coordinated(String name) {
        return new Binding(VoterDependencies.addedTo(Set.of()), fromScope(name), false);
    }

    private ValueSupplier fromScope(String name) {
        if (type == Coordination.class) {
            if (!name.isEmpty()) {
                throw new WiringException(
                        "a Coordination has no name; remove it, or inject a FencedLock, ClusterCounter or ClusterMap");
            }
            return BeanContext::coordination;
        }
        ValueSupplier supply;
        if (type == FencedLock.class || type == Lock.class) {
            supply = context -> context.coordination().lock(name);
        } else if (type == ClusterCounter.class) {
            supply = context -> context.coordination().counter(name);
        } else if (type == ClusterMap.class) {
            supply = context -> context.coordination().map(name);
        } else {
            throw new WiringException(
                    "@Coordinated gives a FencedLock, ClusterCounter, ClusterMap or Coordination, not a "
                            + type.getName());
        }
        if (name.isEmpty()) {
            throw new WiringException("a " + type.getSimpleName() + " needs a name; write @Coordinated(\"NAME\")");
        }
        NameRule.problem(name).ifPresent(problem -> {
            throw new WiringException("the name in @Coordinated " + problem);
        });
        return supply;
    }

    /** A handle on one of the broker's channels or queues, which is closed after {@code destroy()}. */
    private Binding store(String name) {
        boolean queue = type == EventQueue.class;
        if (!queue && type != EventChannel.class) {
            throw new WiringException("@StoreName gives an EventChannel or an EventQueue, not a " + type.getName());
        }
        ObjectName brokerName = ObjectNameParser.parse(Broker.NAME);
        ValueSupplier supply = context -> {
            if (!(context.instanceOf(brokerName) instanceof Broker broker)) {
                throw new WiringException(brokerName + " is not a deployed Broker");
            }
            EventStore store = queue ? Stores.queue(broker, name) : Stores.channel(broker, name);
            context.own(store);
            return store;
        };
        return new Binding(Set.of(brokerName), supply, false);
    }

    private Binding otherBean(Named wanted) {
        ObjectName name = ObjectNameParser.parse(wanted.value());
        return new Binding(Set.of(name), context -> OtherBeans.as(type, name, context), true);
    }
}
