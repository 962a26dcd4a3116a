package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.mux.JChannelFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InvalidAttributeValueException;
import javax.management.JMException;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.NotCompliantMBeanException;
import javax.management.NotificationBroadcaster;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Stands in the MBean server for a deployed object. It switches the context class loader for every call, and sends the
 * lifecycle operations to the kernel.
 */
class ManagedBean implements DynamicMBean, MBeanRegistration {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private final BeanInstance instance;
    private final Object object;
    private final DynamicMBean delegate;
    private final LifecycleOperation.Handler operations;

    ManagedBean(BeanInstance instance, Object object, LifecycleOperation.Handler operations)
            throws NotCompliantMBeanException {
        this.instance = instance;
        this.object = object;
        this.operations = operations;
        this.delegate = MBeanIntrospection.of(object);
    }

    static ManagedBean of(BeanInstance instance, Object object, LifecycleOperation.Handler operations)
            throws NotCompliantMBeanException {
        return object instanceof NotificationBroadcaster broadcaster
                ? new Emitting(instance, broadcaster, operations)
                : new ManagedBean(instance, object, operations);
    }

    @Override
    public @Nullable Object getAttribute(String attribute)
            throws AttributeNotFoundException, MBeanException, ReflectionException {
        try {
            return Instances.within(instance, () -> delegate.getAttribute(attribute));
        } catch (AttributeNotFoundException e) {
            throw e;
        } catch (JMException e) {
            return rethrow(e);
        }
    }

    @Override
    public void setAttribute(Attribute attribute)
            throws AttributeNotFoundException, InvalidAttributeValueException, MBeanException, ReflectionException {
        try {
            Instances.within(instance, () -> {
                delegate.setAttribute(attribute);
                return true;
            });
        } catch (AttributeNotFoundException | InvalidAttributeValueException e) {
            throw e;
        } catch (JMException e) {
            rethrow(e);
        }
    }

    @Override
    public AttributeList getAttributes(String[] attributes) {
        return Instances.within(instance, () -> delegate.getAttributes(attributes));
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return Instances.within(instance, () -> delegate.setAttributes(attributes));
    }

    @Override
    public @Nullable Object invoke(String action, Object @Nullable [] params, String @Nullable [] signature)
            throws MBeanException, ReflectionException {
        Optional<LifecycleOperation> lifecycle =
                params == null || params.length == 0 ? LifecycleOperation.named(action) : Optional.empty();
        if (lifecycle.isPresent()) {
            operations.perform(instance.name(), lifecycle.get());
            return null;
        }
        if (object instanceof JChannelFactory && action.equals("createMultiplexerChannel")) {
            // The channel belongs to the caller, and its callbacks keep the caller's context class loader.
            return delegate.invoke(action, params, signature);
        }
        try {
            return Instances.within(instance, () -> delegate.invoke(action, params, signature));
        } catch (JMException e) {
            return rethrow(e);
        }
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanInfo info = Instances.within(instance, delegate::getMBeanInfo);
        MBeanOperationInfo[] all = Stream.concat(
                        Arrays.stream(info.getOperations())
                                .filter(each -> each.getSignature().length > 0
                                        || LifecycleOperation.named(each.getName())
                                                .isEmpty()),
                        Arrays.stream(LifecycleOperation.values()).map(LifecycleOperation::info))
                .toArray(MBeanOperationInfo[]::new);
        MBeanNotificationInfo[] notifications = object instanceof NotificationBroadcaster broadcaster
                ? Instances.within(instance, broadcaster::getNotificationInfo)
                : info.getNotifications();
        String className =
                delegate == object ? info.getClassName() : object.getClass().getName();
        return new MBeanInfo(
                className,
                info.getDescription(),
                info.getAttributes(),
                info.getConstructors(),
                all,
                notifications,
                info.getDescriptor());
    }

    @Override
    public ObjectName preRegister(MBeanServer server, ObjectName name) throws Exception {
        for (MBeanRegistration listener : registrationListeners()) {
            listener.preRegister(server, name);
        }
        return name;
    }

    @Override
    public void postRegister(Boolean done) {
        tell("postRegister()", listener -> listener.postRegister(done));
    }

    @Override
    public void preDeregister() {
        tell("preDeregister()", MBeanRegistration::preDeregister);
    }

    @Override
    public void postDeregister() {
        tell("postDeregister()", MBeanRegistration::postDeregister);
    }

    /** An MBean may refuse to be registered, but a failure in the other callbacks must not keep it from going. */
    private void tell(String callback, Callback action) {
        for (MBeanRegistration listener : registrationListeners()) {
            try {
                Instances.within(instance, () -> {
                    action.run(listener);
                    return true;
                });
            } catch (Exception | LinkageError e) {
                LOG.warnf("%s: %s failed: %s", instance.name(), callback, BeanFailure.describe(e));
            }
        }
    }

    private List<MBeanRegistration> registrationListeners() {
        return (delegate == object ? Stream.of(object) : Stream.of(delegate, object))
                .filter(MBeanRegistration.class::isInstance)
                .map(MBeanRegistration.class::cast)
                .toList();
    }

    private static Object rethrow(JMException failure) throws MBeanException, ReflectionException {
        if (failure instanceof ReflectionException reflection) {
            throw reflection;
        }
        throw failure instanceof MBeanException thrown ? thrown : new MBeanException(failure);
    }

    @FunctionalInterface
    private interface Callback {
        void run(MBeanRegistration listener) throws Exception;
    }

    private static final class Emitting extends ManagedBean implements NotificationEmitter {
        private final NotificationBroadcaster source;
        private final Map<NotificationListener, NotificationListener> relays = new ConcurrentHashMap<>();

        Emitting(BeanInstance instance, NotificationBroadcaster source, LifecycleOperation.Handler operations)
                throws NotCompliantMBeanException {
            super(instance, source, operations);
            this.source = source;
        }

        @Override
        public void addNotificationListener(
                NotificationListener listener, @Nullable NotificationFilter filter, @Nullable Object handback) {
            source.addNotificationListener(relays.computeIfAbsent(listener, this::relayTo), filter, handback);
        }

        @Override
        public void removeNotificationListener(NotificationListener listener) throws ListenerNotFoundException {
            source.removeNotificationListener(relays.getOrDefault(listener, listener));
            relays.remove(listener);
        }

        @Override
        public void removeNotificationListener(
                NotificationListener listener, @Nullable NotificationFilter filter, @Nullable Object handback)
                throws ListenerNotFoundException {
            if (source instanceof NotificationEmitter emitter) {
                emitter.removeNotificationListener(relays.getOrDefault(listener, listener), filter, handback);
            } else {
                removeNotificationListener(listener);
            }
        }

        @Override
        public MBeanNotificationInfo[] getNotificationInfo() {
            return source.getNotificationInfo();
        }

        /** The server puts the name in place of the registered object, but it knows only this stand-in. */
        private NotificationListener relayTo(NotificationListener listener) {
            return (notification, handback) -> {
                if (notification.getSource() == source) {
                    notification.setSource(super.instance.name());
                }
                listener.handleNotification(notification, handback);
            };
        }
    }
}
