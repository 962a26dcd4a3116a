package io.trunkline.base.spi.jmx;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanInfo;
import javax.management.MBeanNotificationInfo;
import javax.management.Notification;
import javax.management.NotificationBroadcasterSupport;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import org.jspecify.annotations.Nullable;

/** A described MXBean that sends notifications which need none of our classes. */
public class EmittingMBean extends DescribedMBean implements NotificationEmitter {
    private static final int MOST_WAITING = 10_000;

    private final NotificationBroadcasterSupport broadcaster;
    private final AtomicLong sequence = new AtomicLong();

    /** Listeners are called through {@code delivery}. */
    public <T> EmittingMBean(
            T implementation, Class<T> management, Executor delivery, String description, Stream<String> types) {
        super(implementation, management);
        broadcaster = new NotificationBroadcasterSupport(
                delivery,
                new MBeanNotificationInfo(types.toArray(String[]::new), Notification.class.getName(), description));
    }

    /** Delivers in order on a thread that ends when idle. Behind a stuck listener, it keeps the newest 10,000. */
    public static Executor inBackground() {
        var pool = new ThreadPoolExecutor(
                1,
                1,
                100,
                TimeUnit.MILLISECONDS,
                new LinkedBlockingQueue<>(MOST_WAITING),
                DaemonThreads.named("trunkline-notifications", EmittingMBean.class),
                new ThreadPoolExecutor.DiscardOldestPolicy());
        pool.allowCoreThreadTimeOut(true);
        return task -> {
            try {
                pool.execute(task);
            } catch (OutOfMemoryError noThread) {
                // The caller is halfway through a change. The thread that a later notification starts delivers this
                // one.
                if (!pool.getQueue().contains(task)) {
                    pool.getQueue().offer(task);
                }
            }
        };
    }

    public final void emit(String type, String message, String userData) {
        var notification = new Notification(type, this, sequence.incrementAndGet(), message);
        notification.setUserData(userData);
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
