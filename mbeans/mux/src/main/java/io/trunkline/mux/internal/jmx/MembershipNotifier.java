package io.trunkline.mux.internal.jmx;

import io.trunkline.mux.MembershipEvent;
import io.trunkline.mux.MembershipListener;
import io.trunkline.mux.StackMXBean;
import io.trunkline.mux.internal.runtime.Multiplexer;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import org.jspecify.annotations.Nullable;

/** The Stack MBean as registered: it also turns membership events into notifications that need none of our classes. */
final class MembershipNotifier extends DescribedMBean implements NotificationEmitter, MembershipListener {
    private final NotificationBroadcasterSupport broadcaster =
            new NotificationBroadcasterSupport(new MBeanNotificationInfo(
                    Arrays.stream(MembershipEvent.Type.values())
                            .map(MembershipNotifier::typeOf)
                            .toArray(String[]::new),
                    Notification.class.getName(),
                    "Something happened to a member; the user data is its node name"));
    private final AtomicLong sequence = new AtomicLong();

    MembershipNotifier(Multiplexer stack) {
        super(new ManagedStack(stack), StackMXBean.class);
    }

    private static String typeOf(MembershipEvent.Type type) {
        return "trunkline.member." + words(type.name()).replace(' ', '-');
    }

    private static String words(String constant) {
        return constant.toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public void membershipChanged(MembershipEvent event) {
        String text = words(event.role().name()) + " member " + event.memberName() + " of stack '" + event.stack()
                + "': " + words(event.type().name());
        System.getLogger("io.trunkline.mux.membership").log(System.Logger.Level.INFO, () -> text);
        var notification = new Notification(typeOf(event.type()), this, sequence.incrementAndGet(), text);
        notification.setUserData(event.memberName());
        broadcaster.sendNotification(notification);
    }

    @Override
    public void addNotificationListener(
            NotificationListener listener, @Nullable NotificationFilter filter, @Nullable Object handback) {
        broadcaster.addNotificationListener(listener, filter, handback);
    }

    @Override
    public void removeNotificationListener(NotificationListener listener) throws ListenerNotFoundException {
        broadcaster.removeNotificationListener(listener);
    }

    @Override
    public void removeNotificationListener(
            NotificationListener listener, @Nullable NotificationFilter filter, @Nullable Object handback)
            throws ListenerNotFoundException {
        broadcaster.removeNotificationListener(listener, filter, handback);
    }

    @Override
    public MBeanNotificationInfo[] getNotificationInfo() {
        return broadcaster.getNotificationInfo();
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanInfo info = super.getMBeanInfo();
        return new MBeanInfo(
                info.getClassName(),
                info.getDescription(),
                info.getAttributes(),
                info.getConstructors(),
                info.getOperations(),
                getNotificationInfo(),
                info.getDescriptor());
    }
}
